"""What a vision-language model says of a photo as it comes, and where each sentence may stop.

It reads no name off a photo and is given none: it misspells both. It writes in lower case, with
each object's proxy, and `spelled` then puts the names in by their slots.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import torch
from torch import Tensor

from snoc.decoding.results import Caption
from snoc.decoding.spelling import spell
from snoc.language.tokenizer import END, PAD, Tokenizer
from snoc.language.words import FUNCTION_WORDS, VERBS, parts_of_speech, sentence
from snoc.memory.scenes import Scenes
from snoc.models.language_model import Packed
from snoc.models.network import Network
from snoc.models.pretrained import Pretrained
from snoc.scene.detections import EMPTY

PLAIN = re.compile(r" ?[a-z]+|'s|[-,.]")  # of any token
FIRST = re.compile(" (An?|Two|Three|Four|Five|Several|Many|Some)")  # and not "In this image"
# It is never so unsure of a word unless it meant a name or a number, and had to write another.
LOST = -log(0.004)
# What follows these is text that it would misread, a guess, or a remark.
ASIDES = re.compile(
    r"says?|saying|reads?|words?|named?|names|titled?|brand|called|labell?ed|written|likely|"
    r"possibly|perhaps|probably|appears?|seems?|suggesting|indicating|creating|allowing|"
    r"specifically|which|known|not|but|this|we|numbers?|letters?|year|focusing|way|you|artist"
)
LINKS = {"with", "in", "on", "at", "against", "near", "next", "under", "by", "while", "that"}
LINKS |= {"wearing", "holding", "surrounded", "including", "featuring", "during", "alongside"}
LINKS |= {"placed", "displayed", "arranged", "standing", "sitting", "lying", "resting", "looking"}
LISTS = {"and", ","}
OPEN_ENDS = FUNCTION_WORDS | VERBS | {"one", "some", "front", "top", "side", "lot", "close", "he"}
OPEN_ENDS |= {"shows", "looking", "wearing", "holding", "next", "while", "that", "pointing"}
OPEN_ENDS |= {"them", "each", "other", "there", "this", "full", "view", "showing"}


class Prompt(NamedTuple):
    request: str
    lead: str = ""  # how the answer is made to start
    said: str = ""  # the end of the lead, if the sentence is to keep it

    @classmethod
    def starting(cls, request: str, start: str, after: str = "") -> "Prompt":
        """For a sentence with that `start`, which may come `after` another."""
        said = capitalised(start)
        return cls(request, (after and f" {capitalised(after)}.") + (said and f" {said}"), said)


class Written(NamedTuple):
    text: str
    tokens: tuple[int, ...]
    doubt: float  # the writer's, in nats


class Draft(NamedTuple):
    words: tuple[Written, ...]
    ended: bool = True  # whether the sentence may stop here

    @property
    def texts(self) -> list[str]:
        return [word.text.lower() for word in self.words]

    @property
    def text(self) -> str:
        return sentence(self.texts)

    def beginnings(self) -> Iterator["Draft"]:
        """Each start of it that is a caption by itself, the shortest first."""
        texts = self.texts
        for end, (text, _, doubt) in enumerate(self.words, 1):
            if doubt > LOST or (doubt and ASIDES.fullmatch(text)):  # A given word has no doubt.
                return
            stops = _may_stop(texts[:end], texts[end]) if end < len(texts) else self.ended
            if stops and any(word.doubt for word in self.words[:end]):  # not its lead alone
                yield Draft(self.words[:end])


def _may_stop(said: Sequence[str], following: str) -> bool:
    last, kinds = said[-1], parts_of_speech(said[-1])
    is_noun = last.isalpha() and ("NOUN" in kinds if kinds else not last.endswith("ed"))
    if last in OPEN_ENDS or said[0] in LINKS or len(said) < 2:
        return False
    if following in VERBS:  # after the subject of the sentence, and not that of a clause
        return is_noun and not {*said} & {*LISTS, *VERBS, "that", "while", "where"}
    if following == "," and said[-2] in VERBS:  # "The background is blurred"
        return True
    if following in LISTS:  # not within "black and white"
        return is_noun and "ADJ" not in kinds and not {*said} & {"between", ","}
    is_action = last.endswith("ing") or last == "parked"
    return following in LINKS and (is_noun or is_action)


def write(
    network: Network, seen: Packed, prompts: Sequence[Sequence[Prompt]], longest: int
) -> list[list[Draft]]:
    """The likeliest answer to each prompt about each photo that the model has `seen`."""
    cell, tokenizer, device = network.cell, network.tokenizer, network.device
    assert isinstance(cell, Pretrained)
    asked = [prompt for own in prompts for prompt in own]
    chats = [cell.chat(prompt.request, prompt.lead) for prompt in asked]
    width = max(map(len, chats))
    tokens = torch.tensor([[PAD] * (width - len(chat)) + chat for chat in chats], device=device)
    live = torch.arange(len(asked), device=device)
    owners = live.new_tensor([row for row, own in enumerate(prompts) for _ in own])
    state = seen.take(owners)

    plain, first, stops = _token_table(tokenizer).to(device)
    allowed = torch.stack([plain if prompt.lead else first for prompt in asked])
    taken = [[(token, 0.0) for token in _encoded(prompt.said, tokenizer)] for prompt in asked]
    for _ in range(longest):
        logits, state = cell.read(tokens, state)
        log_probs, best = logits.log_softmax(-1).masked_fill(~allowed, -torch.inf).max(-1)
        for row, token, doubt in zip(*(x.tolist() for x in (live, best, -log_probs)), strict=True):
            taken[row].append((token, doubt))
        going = (~stops[best] & (log_probs > -LOST)).nonzero()[:, 0]
        if not len(going):
            break
        live, tokens, state, allowed = live[going], best[going, None], state.take(going), plain
    drafts = (_draft(own, tokenizer.pieces) for own in taken)
    return [[next(drafts) for _ in own] for own in prompts]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def given(text: str, tokenizer: Tokenizer) -> Draft:
    """Words that the model did not choose."""
    return _draft([(token, 0.0) for token in _encoded(text, tokenizer)], tokenizer.pieces)


def places(draft: Draft, proxy: str) -> list[range]:
    """Where its words spell that noun."""
    texts, wanted = draft.texts, re.sub("([,'])", r" \1", proxy.lower()).split()
    spans = (range(start, start + len(wanted)) for start in range(len(texts)))
    return [span for span in spans if texts[span.start : span.stop] == wanted]


def retrievals(draft: Draft, network: Network, scene: Scenes) -> dict[range, tuple[int, bool]]:
    """For each proxy in it, its slot and whether it is in the plural. A slot is used once."""
    [terms], found = network.slots(scene), dict[range, tuple[int, bool]]()
    for slot in (scene.memory.labels[0] != EMPTY).nonzero()[0].tolist():
        forms = network.proxy(terms[slot], scene.memory.proxies[0, slot])
        taken = {place for span in found for place in span}
        spans = [
            (span, bool(plural))
            for plural, form in enumerate(forms[: 1 if terms[slot].proper else 2])
            for span in places(draft, form)
            if taken.isdisjoint(span)
        ]
        if spans:
            span, plural = min(spans, key=lambda each: each[0].start)
            found[span] = slot, plural
    return found


def spelled(draft: Draft, network: Network, scene: Scenes) -> Caption:
    """With the names of one photo's `scene` in the place of their proxies."""
    tokenizer, [terms] = network.tokenizer, network.slots(scene)
    taken = [(word.tokens, word.doubt) for word in draft.words]
    found = retrievals(draft, network, scene)
    for span in sorted(found, key=lambda span: -span.start):
        slot, plural = found[span]
        proxy = network.proxy(terms[slot], scene.memory.proxies[0, slot])[plural]
        actions = len(tokenizer.pieces) + 2 * slot + plural, *tokenizer.encode(proxy)[1:]
        taken[span.start : span.stop] = [(actions, sum(draft.words[at].doubt for at in span))]
    log_probs = [-doubt / len(actions) for actions, doubt in taken for _ in actions]
    return spell([action for own, _ in taken for action in own], log_probs, network, scene, 0)


def _encoded(text: str, tokenizer: Tokenizer) -> list[int]:
    return tokenizer.encode(text) if text else []


def _draft(taken: Sequence[tuple[int, float]], pieces: Sequence[str]) -> Draft:
    words: list[Written] = []
    for token, doubt in taken:
        if token == END or (piece := pieces[token]) == ".":
            return Draft(tuple(words), ended=doubt < LOST)
        if words and not piece.startswith((" ", ",", "'")):
            text, tokens, before = words.pop()
            words.append(Written(text + piece, (*tokens, token), before + doubt))
        else:
            words.append(Written(piece.strip(), (token,), doubt))
    return Draft(tuple(words), ended=False)


@lru_cache(maxsize=1)
def _token_table(tokenizer: Tokenizer) -> Tensor:
    """Whether each token may go on with a sentence, may start one, and ends it: (3, V)."""
    rows = [
        (bool(PLAIN.fullmatch(piece)), bool(FIRST.fullmatch(piece)), piece == ".")
        for piece in tokenizer.pieces
    ]
    rows[END] = True, False, True
    return torch.tensor(rows).T
