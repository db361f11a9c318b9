from snoc.store.notes import Notes


def test_notes_are_shared_at_once(tmp_path):
    one, other = Notes(tmp_path / "notes"), Notes(tmp_path / "notes")
    one.put(["caf\udce9", 1], "first")
    one.put(["caf\udce9", 1], {"text": "é"})
    assert (other.get(("caf\udce9", 1)), other.get("absent")) == ({"text": "é"}, None)


def test_a_flipped_bit_makes_a_note_absent(tmp_path):
    notes = Notes(path := tmp_path / "notes")
    notes.put("photo", "a red bus")
    notes.close()
    path.write_bytes(path.read_bytes().replace(b"a red bus", b"a red but"))
    assert Notes(path).get("photo") is None


def test_a_place_that_cannot_be_written_warns_once_and_stops_nothing(tmp_path, caplog):
    (tmp_path / "file").touch()
    notes = Notes(tmp_path / "file/notes")
    notes.put("photo", "a red bus")
    assert (notes.get("photo"), caplog.text.count("cannot be used")) == (None, 1)
