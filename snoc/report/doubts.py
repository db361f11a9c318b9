"""A page of captioned photos, with those first whose names are most worth a look."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from snoc.datasets.photos import Photo, UnreadablePhoto
from snoc.decoding.results import Caption
from snoc.report.pictures import Pictures
from snoc.store.files import atomic

MAX_PHOTOS = 400
MARK = '<meta name="generator" content="snoc gallery">'
UNNAMED = 0.8  # A photo with no name may be a miss: less likely than a weak name is to be wrong.


class Doubt(NamedTuple):
    sureness: float
    path: Path
    caption: Caption

    @classmethod
    def of(cls, path: Path, caption: Caption, taught: Container[str] | None) -> "Doubt":
        """Its least sure name counts, among the `taught` ones if there are any."""
        scores = (o.score for o in caption.objects if taught is None or o.name in taught)
        return cls(min(scores, default=UNNAMED), path, caption)


def most_doubtful(doubts: Sequence[Doubt]) -> list[Doubt]:
    return sorted(doubts, key=lambda doubt: doubt.sureness)[:MAX_PHOTOS]


def write_doubts(doubts: Sequence[Doubt], total: int, path: Path) -> None:
    templates = Environment(
        loader=PackageLoader("snoc.report"), autoescape=True, undefined=StrictUndefined
    )
    cards = [(doubt, _photo(doubt.path)) for doubt in most_doubtful(doubts)]
    html = templates.get_template("doubts.html").render(
        cards=cards, total=total, pictures=Pictures()
    )
    with atomic(path) as scratch:
        scratch.write_bytes(html.encode(errors="backslashreplace"))


def _photo(path: Path) -> Photo | None:
    try:
        return Photo.read(path.parent, path.name)
    except UnreadablePhoto:  # It was moved since it was captioned.
        return None
