"""Teaching the objects of a whole data set, before any model exists."""

import logging
from collections.abc import Mapping, Sequence

from snoc.datasets.folders import as_path
from snoc.datasets.params import DataParams
from snoc.datasets.photos import Photo
from snoc.datasets.prepare import shared_out
from snoc.language.lexicon import MAX_OBJECTS, Lexicon, normalise, refuse_alike, refuse_many
from snoc.language.names import Name
from snoc.objects.folders import by_object, example_files, is_counter
from snoc.objects.lessons import Lessons
from snoc.objects.params import ObjectParams
from snoc.objects.recognition.finder import Line
from snoc.objects.recognition.learning import teach
from snoc.objects.taught import TaughtObjects
from snoc.runtime.errors import SnocError, first_few
from snoc.vision.detectors import make_detector
from snoc.vision.params import DetectorParams

log = logging.getLogger(__name__)


def teach_domain(
    photos: Sequence[Photo], data: DataParams, params: ObjectParams, detector: DetectorParams
) -> TaughtObjects:
    """`photos` are all of the data set's. No example counts that val or test also has."""
    assert params.folder  # or no photo would be an example
    files = (own for path, own in example_files(params.folder).items() if is_counter(path.name))
    counter = [Photo.read(file.parent, file.name, donor=True) for own in files for file in own]
    _, judged = shared_out([*photos, *counter], data)
    given = [p for p in photos if p.donor and as_path(p.folder) == params.folder]
    examples = by_object([photo for photo in given if photo.sha256 not in judged])
    if lost := [name.text for name in by_object(given) if name not in examples]:
        raise SnocError(
            f"Every example of {first_few(lost)} is also a val or test photo, which nothing may "
            "learn from. Add other photos of it."
        )
    if dropped := [photo.name for photo in given if photo.sha256 in judged]:
        log.info(f"Dropped {len(dropped)} examples also in val or test: {first_few(dropped)}.")
    counter = [photo for photo in counter if photo.sha256 not in judged]
    objects = _as_classes(examples, [] if params.replace else make_detector(detector).classes)
    line = Line(params.min_score, params.min_similarity)
    return TaughtObjects(teach(Lessons(objects, counter), line), params.replace)


def _as_classes(
    objects: Mapping[Name, list[Photo]], classes: Sequence[str]
) -> dict[Name, list[Photo]]:
    """A folder "sofas" teaches the class "couch".

    As a class of its own it would take that word, and holding out couches would then keep it.
    """
    refuse_many([name.text for name in objects], MAX_OBJECTS, "objects to teach")
    refuse_alike(name.text for name in objects)
    lexicon = Lexicon.of(classes)
    names: dict[str, Name] = {}
    merged: dict[Name, list[Photo]] = {}
    for name, photos in objects.items():
        if name.proper and name.text.casefold() in map(str.casefold, classes):
            raise SnocError(
                f'"{name.text}" is a proper name and also a class of the detector, so captions '
                "could not tell the two apart. Give the object a longer name in its object.yaml."
            )
        mention = lexicon.mention(normalise(name.text))
        text = classes[mention.label] if mention and not name.proper else name.text
        first = names.setdefault(text.casefold(), name._replace(text=text))
        merged.setdefault(first, []).extend(photos)
    return merged
