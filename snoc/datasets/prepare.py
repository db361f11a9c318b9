"""From photos and captions to a zero-shot data set, with proof that nothing leaked into it."""

import logging
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import Any, NamedTuple

from snoc.datasets.captions import read_captions
from snoc.datasets.copies import copies_among
from snoc.datasets.dataset import Dataset, Sentence, Split
from snoc.datasets.params import DataParams
from snoc.datasets.photos import Photo
from snoc.datasets.splits import Matched, match_photos, split
from snoc.language.lexicon import Lexicon
from snoc.language.tokenizer import SPECIAL
from snoc.language.vocabulary import Vocabulary
from snoc.language.words import words
from snoc.runtime.errors import SnocError, first_few

log = logging.getLogger(__name__)


class Prepared(NamedTuple):
    dataset: Dataset
    references: dict[str, dict[str, Any]]  # val and test, as COCO captions files
    summary: dict[str, Any]


def prepare(
    photos: Sequence[Photo],
    lexicon: Lexicon,
    names_held_out: Callable[[str], Collection[str]],
    params: DataParams,
) -> Prepared:
    """`names_held_out` gives the objects of `data.novel` that a caption names."""
    held_out = [lexicon.label(name) for name in params.novel]
    splits, judged = shared_out(photos, params)

    def is_novel(photo: Matched) -> bool:
        return any(map(names_held_out, photo.record.captions))

    unjudged = [p for p in splits["train"] if p.photo.sha256 not in judged]
    dropped = {p.row for p in unjudged if is_novel(p)}
    given_donors = [row for row, photo in enumerate(photos) if photo.donor]
    donors = [row for row in given_donors if photos[row].sha256 not in judged]
    drops = {
        "train_naming_a_held_out_object": len(dropped),
        "train_also_in_val_or_test": len(splits["train"]) - len(unjudged),
        "donors_also_in_val_or_test": len(given_donors) - len(donors),
    }
    splits["train"] = [p for p in unjudged if p.row not in dropped and _texts([p])]
    _refuse_empty(splits)

    sentences = _tokenise(splits["train"], lexicon)
    vocabulary = Vocabulary.build(
        (s.tokens for s in sentences), lexicon, held_out, params.min_count
    )
    dataset = Dataset(
        vocabulary,
        held_out,
        {name: Split([p.row for p in s], [p.record.id for p in s]) for name, s in splits.items()},
        sorted([*donors, *dropped]),
        sentences,
        [text for _, text in _texts(splits["train"])],
        _tokenise([p for p in splits["val"] if not is_novel(p)], lexicon),
    )
    summary = {
        "photos": {name: len(s) for name, s in splits.items()} | {"donors": len(dataset.donors)},
        "dropped": drops,
        "training_sentences": len(sentences),
        "vocabulary": len(SPECIAL) + len(vocabulary.words),
        "held_out_objects": [lexicon.names[label] for label in held_out],
        "held_out_words": [
            form
            for label in held_out
            for form in dict.fromkeys(chain(*lexicon.objects[label].nouns))
        ],
        "novel_objects": [lexicon.names[label] for label in vocabulary.novel],
        "leaked_words": _leaks(dataset, tolerated=params.hold_out_by != "names"),
    }
    _tell(summary)
    return Prepared(dataset, {name: _as_coco(splits[name]) for name in ("val", "test")}, summary)


def shared_out(
    photos: Sequence[Photo], params: DataParams
) -> tuple[dict[str, list[Matched]], set[str]]:
    """The splits, and the hashes of what nothing may learn from: val, test and their copies."""
    records = read_captions(params.captions, params.columns)
    splits = split(match_photos(records, photos, params), params)
    judged = {p.photo.sha256: p.photo for p in splits["val"] + splits["test"]}
    copies = copies_among([p for p in photos if p.sha256 not in judged], [*judged.values()])
    if pairs := [f"{copy.name} (of {original.name})" for copy, original in copies.items()]:
        log.info(f"Copies of val or test photos, which nothing learns from: {first_few(pairs)}.")
    return splits, {*judged, *(copy.sha256 for copy in copies)}


def _texts(photos: Sequence[Matched]) -> list[tuple[int, str]]:
    return [(p.row, text) for p in photos for text in p.record.captions if words(text)]


def _tokenise(photos: Sequence[Matched], lexicon: Lexicon) -> list[Sentence]:
    return [Sentence(row, lexicon.tokenise(text)) for row, text in _texts(photos)]


def _refuse_empty(splits: dict[str, list[Matched]]) -> None:
    for name, photos in splits.items():
        if not _texts(photos):
            cause = " once those that name a held-out object are dropped" * (name == "train")
            raise SnocError(
                f"The {name} split has no photos with captions{cause}. Add some: splits come "
                "from data.splits, else from the captions file, else from a hash."
            )


def _leaks(dataset: Dataset, tolerated: bool) -> list[str]:
    """Names of held-out objects among all tokens of the training sentences, however rare."""
    mention = dataset.vocabulary.lexicon.mention
    tokens = {*dataset.vocabulary.words, *(t for s in dataset.sentences for t in s.tokens)}
    leaks = sorted(t for t in tokens if (m := mention(t)) and m.label in dataset.held_out)
    if leaks and not tolerated:
        raise SnocError(f"Names of held-out objects reached training: {first_few(leaks)}.")
    if leaks:
        log.warning(f"The official word lists let {first_few(leaks)} into training.")
    return leaks


def _tell(summary: dict[str, Any]) -> None:
    counts = ", ".join(f"{count} {name}" for name, count in summary["photos"].items())
    log.info(f"Photos: {counts}. Vocabulary: {summary['vocabulary']} tokens.")
    for reason, count in summary["dropped"].items():
        if count:
            log.info(f"Dropped {count}: {reason.replace('_', ' ')}.")
    if summary["held_out_objects"] and not summary["leaked_words"]:
        log.info(f"No training sentence has any of: {', '.join(summary['held_out_words'])}.")


def _as_coco(photos: Sequence[Matched]) -> dict[str, Any]:
    captions = [(p.record.id, caption) for p in photos for caption in p.record.captions]
    return {
        "info": {},
        "images": [{"id": p.record.id, "file_name": p.photo.name} for p in photos],
        "annotations": [
            {"id": number, "image_id": photo, "caption": caption}
            for number, (photo, caption) in enumerate(captions)
        ],
    }
