"""ExifTool, which Immich also uses, writes what people would and reads what snoc wrote."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from snoc.runtime.errors import SnocError
from tests.captioner.outputs.stand_in import photo

pytestmark = [
    pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not on PATH"),
    pytest.mark.filterwarnings("error::UserWarning"),
]

XMP = ("--sidecar", "xmp")
CAPTION = ("Description", "AltTextAccessibility")
KEYWORDS = ("Subject", "HierarchicalSubject")
DEVELOPED = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" xmlns:own="http://example.org/own/"
    xmlns:digiKam="http://www.digikam.org/ns/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmp:Rating="4" crs:Exposure2012="+0.35" own:Shelf="Küche">
   <crs:Look rdf:parseType="Resource"><crs:Name>Vivid</crs:Name></crs:Look>
   <dc:subject><rdf:Bag><rdf:li>Rome</rdf:li></rdf:Bag></dc:subject>
   <digiKam:TagsList><rdf:Seq><rdf:li>Places/Rome</rdf:li></rdf:Seq></digiKam:TagsList>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>"""


def exiftool(*arguments):
    return subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout


def read(path, *fields):
    [found] = json.loads(exiftool("-json", "-struct", "-xmp:all", "-warning", path))
    assert "Warning" not in found
    return [found.get(field) for field in fields]


def test_the_caption_is_description_and_alt_text_and_the_objects_are_keywords(caption):
    caption("p/a.jpg", *XMP, "--find", "Crème <b> & co", "--find", "A|B\x01")
    assert read("p/a.jpg.xmp", *CAPTION, *KEYWORDS) == [
        *["a Crème <b> & co and a A|B"] * 2,
        ["A|B", "Crème <b> & co"],
        ["A/B", "Crème <b> & co"],
    ]
    before = Path("p/a.jpg.xmp").stat()
    caption("p/a.jpg", *XMP, "--find", "Crème <b> & co", "--find", "A|B\x01")
    assert Path("p/a.jpg.xmp").stat().st_mtime_ns == before.st_mtime_ns


@pytest.mark.parametrize(("name", "encoding"), [("a.jpg.xmp", "utf-8"), ("a.xmp", "utf-8-sig")])
def test_a_sidecar_keeps_its_name_and_its_other_fields(caption, name, encoding):
    (sidecar := Path("p", name)).write_text(DEVELOPED, encoding, newline="\r\n")
    caption("p/a.jpg", *XMP, "--find", "tram")
    caption("p/a.jpg", *XMP)
    assert list(Path("p").glob("*.xmp")) == [sidecar]
    fields = ("Rating", "Exposure2012", "Shelf", "Look", "Description", *KEYWORDS, "TagsList")
    assert read(sidecar, *fields) == [
        *(4, "+0.35", "Küche", {"Name": "Vivid"}, "a bus"),
        *(["Rome", "bus"], ["Rome", "bus"], ["Places/Rome", "bus"]),
    ]


def test_a_persons_edits_stay_until_overwrite_and_their_keywords_always(caption, caplog):
    caption("p/a.jpg", *XMP, "--find", "bus", "--find", "cat")
    edits = ("-description=Ours", "-description-de=Unser", "-subject-=cat", "-subject+=Rome")
    exiftool("-overwrite_original", *edits, "p/a.jpg.xmp")
    caption("p/a.jpg", *XMP, "--find", "tram", "--find", "cat")
    expected = ["Ours", "a tram and a cat", ["Rome", "tram"]]
    assert read("p/a.jpg.xmp", *CAPTION, "Subject") == expected
    assert "a person wrote or edited: 1 (first: p/a.jpg.xmp)" in caplog.text
    caption("p/a.jpg", *XMP, "--overwrite")
    expected = ["a bus", "Unser", ["Rome", "bus"]]
    assert read("p/a.jpg.xmp", "Description", "Description-de", "Subject") == expected


def test_the_description_that_immich_prefers_is_kept_in_step(caption):
    exiftool("-xmp-tiff:imagedescription=Ours", "p/a.jpg.xmp")
    caption("p/a.jpg", *XMP)
    assert read("p/a.jpg.xmp", "ImageDescription", "Description") == ["Ours", None]
    caption("p/a.jpg", *XMP, "--overwrite")
    assert read("p/a.jpg.xmp", "ImageDescription", "Description") == ["a bus", "a bus"]


def test_a_sidecar_does_not_hide_what_a_person_put_in_the_photo(caption):
    exiftool("-overwrite_original", "-xmp:description=Ours", "-xmp:subject=Rome", "p/a.jpg")
    caption("p/a.jpg", *XMP)
    assert read("p/a.jpg.xmp", *CAPTION, "Subject") == ["Ours", "a bus", ["Rome", "bus"]]


def test_namesakes_each_get_a_sidecar_that_starts_from_the_shared_one(caption):
    photo("p/a.png", "blue")
    Path("p/a.xmp").write_text(DEVELOPED, "utf-8")
    caption("p", *XMP)
    found = [read(f"p/a.{kind}.xmp", "Rating", "Description") for kind in ("jpg", "png")]
    assert found == [[4, "a bus"], [4, "a whale"]]
    assert Path("p/a.xmp").read_text("utf-8") == DEVELOPED


def test_a_name_that_leaves_no_room_gets_the_short_form(caption):
    caption(photo("x" * 250 + ".jpg"), *XMP)
    assert read("x" * 250 + ".xmp", "Description") == ["a bus"]


@pytest.mark.parametrize("content", [DEVELOPED[:300], "<svg/>", "notes"])
def test_a_file_that_is_not_xmp_stops_the_run_before_it_starts(caption, network, content):
    Path("p/b.png.xmp").write_text(content)
    with pytest.raises(SnocError, match=r"p/b\.png\.xmp: it is not XMP"):
        caption("p", *XMP, "--overwrite")
    assert (network.loads, Path("p/b.png.xmp").read_text()) == (0, content)
