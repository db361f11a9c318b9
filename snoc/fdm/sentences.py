"""A deformed photo's sentences: rebuilt from an edited scene graph, or with one word replaced."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from snoc.datasets.dataset import Dataset
from snoc.fdm.graphs.edit import replace_object
from snoc.fdm.graphs.faults import fault
from snoc.fdm.graphs.graph import SceneGraph
from snoc.fdm.graphs.writer import Writer
from snoc.fdm.pairs import Pair, save_pairs
from snoc.fdm.swaps import Swap
from snoc.language.inflection import mend_articles
from snoc.language.lexicon import normalise
from snoc.language.words import sentence, words
from snoc.store.files import write_json


class Edit(NamedTuple):
    caption: int  # among the data set's sentences
    old: int
    new: int
    attributes: tuple[str, ...]


class Written(NamedTuple):
    text: str
    how: str


class Rewriter(Protocol):
    def rewrite(self, edits: Sequence[Edit]) -> list[Written]: ...


class WordReplacement:
    """The paper's baseline, which turns "a coffee cup" into "a coffee bottle"."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    def rewrite(self, edits: Sequence[Edit]) -> list[Written]:
        return [Written(self.replaced(edit), "replaced") for edit in edits]

    def replaced(self, edit: Edit) -> str:
        vocabulary = self._dataset.vocabulary
        noun = vocabulary.spoken[edit.new]
        tokens = [
            normalise(noun.plural if mention.plural else noun.singular)
            if (mention := vocabulary.lexicon.mention(token)) and mention.label == edit.old
            else token
            for token in self._dataset.sentences[edit.caption].tokens
        ]
        return sentence(mend_articles(tokens))


class GraphReconstruction:
    """Eq. 3: sentence, graph, edited graph, sentence. Word replacement mends its failures."""

    def __init__(self, dataset: Dataset, graphs: Sequence[SceneGraph], writer: Writer) -> None:
        self._vocabulary, self._graphs, self._writer = dataset.vocabulary, graphs, writer
        self._fallback = WordReplacement(dataset)

    def rewrite(self, edits: Sequence[Edit]) -> list[Written]:
        graphs = [self._edited(edit) for edit in edits]
        return [
            Written(self._fallback.replaced(edit), f"replaced, as the graph's sentence {reason}")
            if (reason := fault(graph, text, self._vocabulary.lexicon, edit.new))
            else Written(text, "reconstructed")
            for edit, graph, text in zip(edits, graphs, self._writer.write(graphs), strict=True)
        ]

    def _edited(self, edit: Edit) -> SceneGraph:
        graph, noun = self._graphs[edit.caption], self._vocabulary.spoken[edit.new]
        return replace_object(graph, self._vocabulary.lexicon, edit.old, noun, edit.attributes)


def write_pairs(
    swaps: Sequence[Swap],
    attributes: Mapping[int, Sequence[str]],
    rewriter: Rewriter,
    dataset: Dataset,
    folder: Path,
) -> None:
    """Store the pairs, their counts, and each sentence beside its source for a person to read.

    `attributes` are those of each donor region. "rewritten" is the percentage of the sentences
    that are more than their source with one word swapped.
    """
    edits = [
        [Edit(caption, s.old, s.new, tuple(attributes[s.donor])) for caption in s.captions]
        for s in swaps
    ]
    unique = list(dict.fromkeys(edit for group in edits for edit in group))
    written = dict(zip(unique, rewriter.rewrite(unique), strict=True))
    pairs = [
        Pair(swap.row, swap.old, swap.new, swap.donor, [written[edit].text for edit in group])
        for swap, group in zip(swaps, edits, strict=True)
    ]
    save_pairs(pairs, folder / "pairs.json")

    names, swapped = dataset.vocabulary.lexicon.names, WordReplacement(dataset).replaced
    rewritten = [words(written[e].text) != words(swapped(e)) for group in edits for e in group]
    summary = {
        "pairs": Counter(names[pair.new] for pair in pairs),
        "sentences": Counter(written[edit].how for group in edits for edit in group),
        "rewritten": round(100 * sum(rewritten) / max(len(rewritten), 1), 2),
    }
    write_json(folder / "summary.json", summary, indent=2)
    listing = [
        {"object": names[e.new], "before": sentence(dataset.sentences[e.caption].tokens)}
        | {"after": after.text, "how": after.how}
        for e, after in written.items()
    ]
    write_json(folder / "sentences.json", listing, indent=1)
