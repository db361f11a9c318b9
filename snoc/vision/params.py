"""Programs import the `detector` argument of `Captioner` from here."""

from snoc.backbones.params import DetectorParams

__all__ = ["DetectorParams"]
