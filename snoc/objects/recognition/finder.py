"""Finding taught objects: a name is written if it is likely right, and otherwise its kind."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from snoc.datasets.photos import Picture
from snoc.extraction.cached import CachedEncoder
from snoc.language.names import Name
from snoc.objects.recognition.judge import Judge, Verdict
from snoc.objects.recognition.places import box_of, on_one_thing, places, responses, surroundings
from snoc.objects.recognition.views import View, Viewer, crop
from snoc.runtime.errors import SnocError
from snoc.scene.boxes import areas, intersections
from snoc.scene.detections import EMPTY, Floats
from snoc.scene.mentions import WHOLE_PHOTO, Box, Mention, Role, boxes_of, overruled

LIKELY = 0.5  # more likely right than wrong
MISSES = 2  # the crops of a photo that may show nothing taught, so that its cost has a limit
A_PART = 0.8  # A box with this share inside a thing's, and a third of its size, is of that thing.
UNKNOWN_KIND = "object"

Sighting = tuple[Box, Verdict]


class Glance(NamedTuple):
    whole: View
    maps: Floats  # (K, side, side): where each object's probe answers
    is_close: bool  # whether the photo is chiefly of something like an object


@dataclass(frozen=True)
class Line:
    """From which a name is written: a score, or else a cosine with the object's examples."""

    score: float | None = None
    similarity: float | None = None

    def __post_init__(self) -> None:
        if self.score is not None and self.similarity is not None:
            raise SnocError("Give a least score or a least similarity for names, but not both.")
        if self.score is not None and not 0 <= self.score <= 1:
            raise SnocError(f"A name's score is from 0 to 1, so the least cannot be {self.score}.")

    def passes(self, verdict: Verdict) -> bool:
        if self.similarity is not None:
            return verdict.similarity >= self.similarity
        return verdict.score >= (LIKELY if self.score is None else self.score)


@dataclass(frozen=True)
class Recogniser:
    names: Sequence[Name]  # each with its kind
    judge: Judge
    shown: Mapping[str, int]  # each example's label by its hash, and EMPTY for a counter-example
    line: Line
    viewer: Viewer = field(default_factory=Viewer)
    role = Role.MUST

    @property
    def network(self) -> CachedEncoder:
        return self.viewer.patches

    def find(
        self, photos: Sequence[Picture], detected: Sequence[list[Mention]]
    ) -> Iterator[list[Mention]]:
        self.viewer.fill(photos)
        return map(self.mentions, photos, detected)

    @staticmethod
    def merge(earlier: list[Mention], own: list[Mention]) -> list[Mention]:
        """One thing gets one name: not also that of a large part of it, or the whole photo's."""
        known = [mention for mention in own if mention.role != Role.CONTEXT]
        boxes, found = boxes_of(earlier), boxes_of(known)
        shared = intersections(boxes, found)
        parts = ((shared > A_PART * areas(boxes)[:, None]) & (shared > areas(found) / 3)).any(1)
        others = [
            m for m in compress(earlier, np.ravel(~parts)) if not (known and m.box == WHOLE_PHOTO)
        ]
        for thing in known:  # A detector's dog that is on Max is Max, however its box is drawn.
            on = zip(others, on_one_thing(boxes_of(others), thing.box), strict=True)
            others = [
                m for m, is_on in on if not (is_on and m.key == (thing.name.kind or thing.key))
            ]
        return overruled(others, own)

    def mentions(self, photo: Picture, detected: Sequence[Mention] = ()) -> list[Mention]:
        """A name for each thing that is likely an object, and a kind for each that is like one."""
        found: list[Mention] = []
        for box, verdict in self._sightings(photo, detected):
            name = self.names[verdict.label]
            # A lowered line is for the likeliest thing alone, or it would name all that is around.
            passes = self.line.passes(verdict) and (not found or verdict.score >= LIKELY)
            if any(on_one_thing(boxes_of(found), box)) or not (passes or verdict.resembles):
                continue
            is_again = any(each.name == name for each in found)
            if is_again and not (passes and self.judge.varied[verdict.label]):
                continue
            if not passes and name.kind and name.kind != UNKNOWN_KIND:
                found.append(Mention(Name(name.kind), box, verdict.similarity, Role.MAY))
            second = None if verdict.runner_up == EMPTY else self.names[verdict.runner_up].text
            role = Role.MUST if passes else Role.CONTEXT
            found.append(Mention(name, box, verdict.score, role, second))
        return sorted(found, key=lambda mention: -mention.role)

    def _sightings(self, photo: Picture, detected: Sequence[Mention]) -> list[Sighting]:
        """The likeliest first. A photo that the user has filed is what they say it is."""
        if (label := self.shown.get(photo.sha256)) == EMPTY:
            return []
        whole, maps, is_close = self.glance(photo)
        things = [m for m in detected if m.confidence >= LIKELY and m.key != "person"]
        # Objects that an earlier release stored have no probes.
        boxes = places(maps, things) if maps.any() else (thing.box for thing in things)
        seen = [*self._in_crops(photo, boxes, whole if is_close else None)]

        # A crop can miss its thing, so the whole photo speaks for what no crop has shown.
        resembling = np.reshape([box for box, verdict in seen if verdict.resembles], (-1, 4))
        for verdict in self.judge.verdicts(whole):
            if not any(on_one_thing(resembling, box := box_of(maps[verdict.label]))):
                seen.append((box, verdict))
        if label is not None:
            seen.insert(0, (box_of(maps[label]), Verdict(label, 1, 1, EMPTY, resembles=True)))
        return sorted(seen, key=lambda sighting: -sighting[1].score)

    def glance(self, photo: Picture) -> Glance:
        """Unless the photo as a whole is like an object, a finer look seeks the small things."""
        [whole], probes = self.viewer([photo]), self.judge.probes
        is_close = any(verdict.resembles for verdict in self.judge.verdicts(whole))
        patches = (
            self.viewer.finer_patches(photo) if probes.any() and not is_close else whole.patches
        )
        return Glance(whole, responses(patches, probes), is_close)

    def _in_crops(
        self, photo: Picture, boxes: Iterator[Box], whole: View | None
    ) -> Iterator[Sighting]:
        """Examples show a thing with its setting. In a wide scene, that is its surroundings."""
        misses = 0
        while misses < MISSES and (box := next(boxes, None)):
            [close] = self.viewer([crop(photo, box)])
            verdicts = self.judge.verdicts(close, whole)
            if not whole and any(verdict.resembles for verdict in verdicts):
                verdicts = self.judge.verdicts(
                    close, *self.viewer([crop(photo, surroundings(box))])
                )
            misses += all(verdict.score < LIKELY for verdict in verdicts)
            yield from ((box, verdict) for verdict in verdicts)


def written(mentions: Sequence[Mention]) -> dict[str, float]:
    """The names that a caption must have, each with its best score."""
    return {m.name.text: m.confidence for m in reversed(mentions) if m.role == Role.MUST}


def is_doubted(mention: Mention) -> bool:
    """Whether it is a taught name that the caption is not given."""
    return mention.role == Role.CONTEXT and mention.name.kind is not None
