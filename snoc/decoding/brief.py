"""What the writer is asked about one photo, and which beginnings of its answers may be kept."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from snoc.decoding.check import EMPTY_WORDS, Checked, Hint, checked
from snoc.decoding.drafts import Draft, Prompt, given, places, retrievals, spelled
from snoc.language.inflection import article
from snoc.language.lexicon import Noun
from snoc.memory.scenes import Scenes
from snoc.models.network import Network
from snoc.objects.nouns import image_text
from snoc.objects.nouns.topics import View
from snoc.scene.detections import Floats

BEGINNINGS = 3  # of each draft. Each costs a pass of the image-text model.
STATES = re.compile(r".* (is|are|has|have|(include|feature|show|consist|contain|display)s) .+")


class Brief(NamedTuple):
    network: Network
    scene: Scenes
    embedding: Floats  # in the image-text model
    view: View
    hint: Hint | None
    required: dict[int, str]  # by their slots, the proxies of the names that a user asked for

    @property
    def subjects(self) -> list[str]:
        """The nouns that the caption must have."""
        return [*self.required.values()] or [*filter(None, [self.view.kind])]

    @property
    def prompts(self) -> list[Prompt]:
        """The first is given no hint, and so is a witness. It starts with any subjects."""
        own = _with_articles(self.subjects)
        hinted = own or _with_articles([self.hint.noun] if self.hint else [])
        starts = dict.fromkeys([own, hinted])
        return [
            *(Prompt.starting("Write a short caption.", start) for start in starts),
            Prompt(f"Describe this photo{hinted and ' of '}{hinted} briefly.", " The image shows"),
        ]

    def prompts_after(self, caption: Draft) -> list[Prompt]:
        """For a sentence about the subject, and one about the setting."""
        request, starts = "Describe this photo in detail.", ("the", "the background")
        return [Prompt.starting(request, start, after=caption.text) for start in starts]

    def openings(self, drafts: Sequence[Draft]) -> list[Checked]:
        """At least one caption. If no draft will do, it is the subject alone."""

        def has_subjects(draft: Draft) -> bool:
            if not self.required:
                return all(places(draft, noun) for noun in self.subjects)
            named = retrievals(draft, self.network, self.scene).values()
            return self.required.keys() <= {slot for slot, _ in named}

        nouns = self.subjects or [self.hint.noun if self.hint else "picture"]
        alone = {given(_with_articles(nouns), self.network.tokenizer): 0}
        return self._checked(_beginnings(drafts, has_subjects) or alone, drafts)

    def details(self, drafts: Sequence[Draft], more: Sequence[Draft]) -> list[list[Checked]]:
        """The candidates among the answers to each of `prompts_after`."""

        def will_do(draft: Draft) -> bool:
            # But for "the dog" at its start, the proxy of a name may mean another such thing.
            spans = [span for proxy in self.required.values() for span in places(draft, proxy)]
            return bool(STATES.fullmatch(draft.text)) and all(span.start == 1 for span in spans)

        is_repeated = more[0].texts[:2] == more[1].texts[:2]
        found = [_beginnings([draft], will_do) for draft in more[is_repeated:]]
        return [self._checked(own, [Draft(()), *drafts]) for own in found]

    def only_names(self, draft: Draft) -> bool:
        """Whether the user's names leave nothing else of it: "a stuffed sloth" becomes "Sid"."""
        return bool(self.required) and all(
            word.slot in self.required or word.text.lower() in EMPTY_WORDS
            for word in spelled(draft, self.network, self.scene).words
        )

    def _checked(self, found: dict[Draft, int], drafts: Sequence[Draft]) -> list[Checked]:
        if not found:
            return []
        cosines = image_text().read([f"{draft.text}." for draft in found]) @ self.embedding
        return checked(found, cosines.tolist(), drafts, self.hint)


def _beginnings(drafts: Sequence[Draft], will_do: Callable[[Draft], bool]) -> dict[Draft, int]:
    """Each text once, with the place of the draft that was surest of it."""
    found = [
        (beginning, place)
        for place, draft in enumerate(drafts)
        for beginning in [*filter(will_do, draft.beginnings())][-BEGINNINGS:]
    ]
    found.sort(key=lambda each: -sum(word.doubt for word in each[0].words))
    return dict({beginning.text: (beginning, place) for beginning, place in found}.values())


def _with_articles(nouns: Sequence[str]) -> str:
    """ "A mug and scissors"."""
    is_plural = {noun: noun.endswith("s") and Noun.of(noun).plural == noun for noun in nouns}
    return " and ".join(noun if is_plural[noun] else f"{article(noun)} {noun}" for noun in nouns)
