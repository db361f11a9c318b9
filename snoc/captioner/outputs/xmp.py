"""An XMP sidecar beside each photo, as photo libraries read it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from PIL import Image

from snoc.captioner.outputs.authorship import Kept
from snoc.captioner.outputs.guard import Guard, refusal
from snoc.captioner.outputs.namesakes import Namesakes
from snoc.captioner.outputs.writer import Captioned, Photos, Writer
from snoc.captioner.outputs.xmp_fields import NotXmp, Packet
from snoc.datasets.pixels import UNREADABLE
from snoc.store.cache import CacheFolder
from snoc.store.files import digest, write_bytes

OPTION = "--sidecar xmp"
LONGEST_NAME = 255  # in bytes


class XmpSidecars(Writer):
    def __init__(self, overwrite: bool) -> None:
        self._overwrite, self._namesakes, self._kept = overwrite, Namesakes(), Kept(OPTION)
        # Parsing would be most of a second run's time. By a sidecar's content, this holds the task
        # that it has fulfilled and whether a person's caption stayed.
        self._done = CacheFolder("captions", digest("xmp"), {"name": "XMP sidecars"}).notes()

    def check(self, photos: Photos, guard: Guard) -> None:
        for photo in photos.existing():
            source, path = self._sidecars(photo)
            guard.claim(path, OPTION, photo)
            if (content := _content(source)) and not self._done.get(_key(content)):
                _parsed(content, source)

    def write(self, photo: Captioned) -> None:
        source, path = self._sidecars(photo.path)
        content, task = _content(source), [photo.text, list(photo.objects), self._overwrite]
        done, is_kept = self._done.get(_key(content)) or (None, False)
        if done != task or source != path:
            packet = _parsed(content, source)
            if packet.is_new_to_snoc:
                _adopt_embedded(packet, photo.path)
            is_kept = not packet.describe(photo.text, self._overwrite)
            packet.tag(photo.objects)
            if packet.has_changed or source != path:
                write_bytes(path, content := packet.encoded())
            self._done.put(_key(content), [task, is_kept])
        if is_kept:
            self._kept.add(path)

    def close(self, complete: bool) -> None:
        self._done.close()
        self._kept.report()

    def _sidecars(self, photo: Path) -> tuple[Path, Path]:
        """The one to start from, and the one to write.

        digiKam reads `a.jpg.xmp`. Immich prefers it, so it would hide an `a.xmp` of Lightroom's.
        """
        name = f"{photo.name}.xmp"
        long, fits = photo.parent / name, len(os.fsencode(name)) <= LONGEST_NAME
        if fits and (long.exists() or not photo.with_suffix(".xmp").exists()):
            return long, long
        short = photo.with_suffix(".xmp")
        return short, long if photo in self._namesakes else short


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _parsed(content: bytes, path: Path) -> Packet:
    try:
        return Packet(content)
    except NotXmp as error:
        raise refusal(path, OPTION, f"it is not XMP ({error}). Mend it, or move it away") from None


def _adopt_embedded(packet: Packet, photo: Path) -> None:
    """A sidecar overrules the photo's own XMP, and must not hide what a person put there."""
    with suppress(NotXmp, *UNREADABLE), Image.open(photo) as image:
        if isinstance(embedded := image.info.get("xmp"), bytes):
            packet.adopt(Packet(embedded.rstrip(b"\0")))
