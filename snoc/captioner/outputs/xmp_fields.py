"""The fields of XMP that hold a caption and keywords. All others stay as they are.

Two fields of snoc's own say what it wrote, so that it knows a person's edits on any machine.
"""

import re
from collections.abc import Iterable, Iterator

from pikepdf.models.metadata import AltList, XmpDocument

from snoc.store.files import digest

NAMESPACES = {
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "snoc": "urn:snoc:written:1/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
}
DESCRIPTION, ALT_TEXT = "dc:description", "Iptc4xmpCore:AltTextAccessibility"
KEYWORDS, KEYWORD_TREE = "dc:subject", "lr:hierarchicalSubject"
# Immich prefers these two to the fields above, so they are kept in step where they exist.
TIFF_DESCRIPTION, DIGIKAM_TAGS = "tiff:ImageDescription", "digiKam:TagsList"
OWN_CAPTION, OWN_KEYWORDS = "snoc:CaptionDigest", "snoc:AddedKeywords"

_ILLEGAL = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

for _prefix, _uri in NAMESPACES.items():
    XmpDocument.register_xml_namespace(_uri, _prefix)


class NotXmp(Exception):
    pass


class _Bag(set[str]):
    """The library writes a set as XMP's unordered list. This one gives the same file each time."""

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(super().__iter__()))


class Packet:
    def __init__(self, content: bytes = b"") -> None:
        try:
            self._xmp = XmpDocument(content, overwrite_invalid_xml=False)
        except (SyntaxError, ValueError) as error:  # lxml's errors are of the first kind
            raise NotXmp(getattr(error, "msg", error)) from None
        self.has_changed = False

    @property
    def is_new_to_snoc(self) -> bool:
        return OWN_CAPTION not in self._xmp

    def adopt(self, other: "Packet") -> None:
        """Take its caption and keywords, where this has none."""
        fields = [DESCRIPTION, TIFF_DESCRIPTION, ALT_TEXT, KEYWORDS, KEYWORD_TREE, DIGIKAM_TAGS]
        if self.is_new_to_snoc and not self._text(DESCRIPTION):
            fields += [OWN_CAPTION, OWN_KEYWORDS]  # The photo may hold a copy of a lost sidecar.
        self.has_changed |= bool(self._xmp.copy_properties(other._xmp, fields, strict=False))

    def describe(self, caption: str, overwrite: bool) -> bool:
        """Set the description and the alt text. False if a person's stays in either."""
        caption = _legal(caption)
        own = (self._text(OWN_CAPTION), digest(caption), digest(""))
        descriptions = [DESCRIPTION, *self._present(TIFF_DESCRIPTION)]
        is_whole = True
        for fields in (descriptions, [ALT_TEXT]):
            if overwrite or all(digest(self._text(field)) in own for field in fields):
                for field in fields:
                    self._set_default_language(field, caption)
            else:
                is_whole = False
        if self._text(OWN_CAPTION) != digest(caption):
            self._set(OWN_CAPTION, digest(caption))
        return is_whole

    def tag(self, names: Iterable[str]) -> None:
        """Replace the keywords that snoc added. One that a person removed does not come back."""
        wanted, earlier = set(map(_legal, names)), set(self._items(OWN_KEYWORDS))
        keywords = set(self._items(KEYWORDS))
        added, removed = wanted - earlier - keywords, earlier - wanted
        if not (added or removed):
            return
        self._set(OWN_KEYWORDS, _Bag((earlier - removed) | added))
        self._set(KEYWORDS, _Bag((keywords - removed) | added))

        # A new tree starts with the flat keywords, which digiKam would else stop showing.
        tree = set(self._items(KEYWORD_TREE)) or _leaves(keywords, "|")
        self._set(KEYWORD_TREE, _Bag((tree - _leaves(removed, "|")) | _leaves(added, "|")))
        if DIGIKAM_TAGS in self._xmp:
            gone, new = _leaves(removed | added, "/"), sorted(_leaves(added, "/"))
            self._set(DIGIKAM_TAGS, [t for t in self._items(DIGIKAM_TAGS) if t not in gone] + new)

    def encoded(self) -> bytes:
        return self._xmp.to_bytes()

    def _present(self, field: str) -> list[str]:
        return [field] if field in self._xmp else []

    def _text(self, field: str) -> str:
        return " ".join(self._items(field)).strip()

    def _items(self, field: str) -> list[str]:
        value = self._xmp.get(field) or []
        return [value] if isinstance(value, str) else [item for item in value if item]

    def _set_default_language(self, field: str, text: str) -> None:
        if self._text(field) != text:  # The library knows the form of Dublin Core's fields only.
            self._set(field, text if field == DESCRIPTION else AltList([text]))

    def _set(self, field: str, value: object) -> None:
        self._xmp[field] = value
        self.has_changed = True


def _leaves(names: Iterable[str], separator: str) -> set[str]:
    """In a tree of keywords, "AC/DC" must not become "DC" under "AC"."""
    return {name.replace(separator, "/" if separator == "|" else "|") for name in names}


def _legal(text: str) -> str:
    """XML cannot hold control codes, nor bytes that were not UTF-8."""
    return _ILLEGAL.sub("", text)
