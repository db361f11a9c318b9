"""Files that hold captions in ways that are not read: what each is, and how to convert it."""

from collections.abc import Collection

from snoc.datasets.captions.record import Malformed

HEAD_BYTES = 512

_A_PHOTO = "a photo. Give the file of captions, or a folder with a .txt file for each photo."
_BY_SIGNATURE = {  # its offset and bytes
    (0, b"PAR1"): (
        "a Parquet table. Save its photos as files, and their names and captions as CSV: "
        'pandas.read_parquet(FILE, columns=["file_name", "caption"]).to_csv("captions.csv").'
    ),
    (257, b"ustar"): (
        "a tar archive, as WebDataset's shards are. Unpack it with `tar -xf FILE -C DIR`, and "
        "give DIR, where each photo has its .txt file."
    ),
    (0, b"PK\x03\x04"): 'a workbook or another zip archive. Save it as "CSV UTF-8", or unpack it.',
    (0, b"\xd0\xcf\x11\xe0"): 'an Excel workbook or another Office file. Save it as "CSV UTF-8".',
    (0, b"\x1f\x8b"): "compressed with gzip. Unpack it, or end its name in .gz.",
    (0, b"\xff\xd8\xff"): _A_PHOTO,
    (0, b"\x89PNG"): _A_PHOTO,
}
_BY_KEYS = {
    ("conversations",): (
        "a list of conversations, as LLaVA's are. If each first answer is a caption, convert it: "
        "jq 'map({image, caption: .conversations[1].value})' FILE > captions.json"
    ),
    ("data", "annotations"): (
        "Label Studio's full export. Export the project as CSV or JSON-MIN, and give the names "
        "of its fields with --image-column and --caption-column."
    ),
}


def refuse_foreign_bytes(head: bytes) -> None:
    """`head` is the file's first HEAD_BYTES."""
    for (offset, signature), description in _BY_SIGNATURE.items():
        if head.startswith(signature, offset) and not _is_text(head):
            raise Malformed(f"it is {description}")


def refuse_foreign_keys(keys: Collection[str]) -> None:
    for marks, description in _BY_KEYS.items():
        if all(mark in keys for mark in marks):
            raise Malformed(f"it is {description}")


def _is_text(head: bytes) -> bool:
    """A caption may well have "mustard" just where a tar archive has "ustar"."""
    return not any(byte < ord("\t") for byte in head)
