"""From scene graphs back to sentences (the decoder of Eq. 3 in the FDM paper).

Shapes: B graphs, P pieces, G glues, H hidden size, N live hypotheses.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from snoc.decoding.beam import NEVER, State, beam_search
from snoc.graphs.graph import SceneGraph
from snoc.graphs.network import SHAPES, Graphs, Network, waiting
from snoc.graphs.params import WriterParams
from snoc.graphs.pieces import Edge, Glue, Piece, edges_of, pieces_of, precedence
from snoc.language.inflection import mend_articles
from snoc.language.vocabulary import END, SPECIAL, START
from snoc.language.words import sentence
from snoc.runtime.device import best_device
from snoc.runtime.errors import DamagedError
from snoc.store.files import Format, atomic

FORMAT = Format("scene-graph writer", 1)
RARE = 0  # stands for any word, or any glue, that is not on the writer's list
BATCH = 256


class Writer:
    def __init__(self, words: list[str], glues: list[Glue], params: WriterParams) -> None:
        self.words, self.glues, self.params = words, glues, params
        self._word_ids = {word: index for index, word in enumerate(words, RARE + 1)}
        self._glue_ids = {glue: index for index, glue in enumerate(glues, RARE + 1)}
        self.device = best_device()
        self.network = Network(len(words) + 1, len(glues) + 1, params.hidden, params.dropout)
        self.network.to(self.device).eval()

    def write(self, graphs: Sequence[SceneGraph]) -> list[str]:
        """One sentence a graph, in lower case, with each piece of the graph exactly once."""
        pieces = [pieces_of(graph) for graph in graphs]
        sentences = [""] * len(graphs)
        for group in by_length(pieces):
            for start in range(0, len(group), BATCH):
                batch = group[start : start + BATCH]
                written = self._write([graphs[i] for i in batch], [pieces[i] for i in batch])
                for index, text in zip(batch, written, strict=True):
                    sentences[index] = text
        return sentences

    def save(self, folder: Path) -> None:
        with atomic(folder / "weights.safetensors") as scratch:
            scratch.write_bytes(save({k: v.cpu() for k, v in self.network.state_dict().items()}))
        content = {"params": self.params.model_dump(), "words": self.words, "glues": self.glues}
        FORMAT.write(folder / "writer.json", content)

    @classmethod
    def load(cls, folder: Path) -> "Writer":
        content = FORMAT.read(folder / "writer.json")
        glues = [Glue(*glue) for glue in content["glues"]]
        writer = cls(content["words"], glues, WriterParams(**content["params"]))
        weights = folder / "weights.safetensors"
        try:
            writer.network.load_state_dict(load_file(weights))
        except (FileNotFoundError, SafetensorError, RuntimeError):
            raise DamagedError(
                f"{weights} is missing or damaged. Train the writer again."
            ) from None
        return writer

    def tensors(self, graphs: Sequence[SceneGraph], pieces: Sequence[list[Piece]]) -> Graphs:
        """The network's input, for graphs that have equally many pieces."""
        ends = [[end_words(piece) for piece in row] for row in pieces]
        parts = (
            [[int(piece.kind) for piece in row] for row in pieces],
            [[[self._word_ids.get(word, RARE) for word in pair] for pair in row] for row in ends],
            [[[_shape(word) for word in pair] for pair in row] for row in ends],
            np.stack([edges_of(*pair) for pair in zip(graphs, pieces, strict=True)]),
        )
        return Graphs(*(torch.as_tensor(part, device=self.device) for part in parts))

    def glue_id(self, glue: Glue) -> int:
        return self._glue_ids.get(glue, RARE)

    @torch.inference_mode()
    def _write(self, graphs: list[SceneGraph], pieces: list[list[Piece]]) -> list[str]:
        count = len(pieces[0])
        inputs = self.tensors(graphs, pieces)
        waits = np.stack([precedence(*pair) for pair in zip(graphs, pieces, strict=True)])
        before = torch.as_tensor(waits, device=self.device)
        step = _Step(self.network, inputs, before, self._allowed_glues(pieces))
        found = beam_search(step, step.start(), self.params.beam, count)
        choices = (found.tokens[:, :count] - len(SPECIAL)).tolist()
        return [self._join(*pair) for pair in zip(pieces, choices, strict=True)]

    def _allowed_glues(self, pieces: list[list[Piece]]) -> Tensor:
        """A piece's own glue if it has one, else any that the writer can spell: (B, P, G)."""
        openers = [
            [-1 if p.opener is None else self.glue_id(p.glue(p.opener)) for p in r] for r in pieces
        ]
        given = torch.tensor(openers, device=self.device)[..., None]
        ids = torch.arange(len(self.glues) + 1, device=self.device)
        return torch.where(given < 0, ids != RARE, ids == given)

    def _join(self, pieces: list[Piece], choices: list[int]) -> str:
        words: list[str] = []
        for choice in choices:
            index, glue = divmod(choice, len(self.glues) + 1)
            words += pieces[index].written(self.glues[glue - 1]).split()
        return sentence(mend_articles(words)).replace(" ,", ",")


class _Step:
    """One step of the search. A token is a piece and its glue, after the special tokens."""

    def __init__(self, network: Network, graphs: Graphs, before: Tensor, glues: Tensor) -> None:
        self.network, self.graphs, self.before, self.glues = network, graphs, before, glues
        self.pieces = network.encode(graphs)  # (B, P, H)
        self.keys = network.key(self.pieces)

    def start(self) -> State:
        return torch.zeros_like(self.pieces[:, 0]), torch.zeros_like(self.graphs.kinds).bool()

    def __call__(self, tokens: Tensor, owners: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, written = state  # (N, H), (N, P)
        glues = self.glues.shape[-1]
        if tokens[0] == START:  # All hypotheses are equally long.
            inputs, from_last = torch.zeros_like(hidden), torch.full(written.shape, Edge.NONE)
        else:
            piece, glue = (tokens - len(SPECIAL)) // glues, (tokens - len(SPECIAL)) % glues
            inputs = self.pieces[owners, piece] + self.network.glue(glue)
            from_last = self.graphs.edges[owners, piece]
            written = written.scatter(1, piece[:, None], True)

        special = hidden.new_full((len(tokens), len(SPECIAL)), NEVER)
        if written.all():
            special[:, END] = 0
            return special, (hidden, written)

        output, _ = self.network.gru(inputs[:, None], hidden[None])  # (N, 1, H)
        graphs, so_far = self.graphs.rows(owners), written[:, None]
        from_last = from_last.to(hidden.device, torch.long)[:, None]
        which, features = self.network.choose(graphs, self.keys[owners], output, so_far, from_last)
        which = which.masked_fill(waiting(self.before[owners], so_far), NEVER)[:, 0]  # (N, P)
        joints = self.network.glue_logits(features[:, 0]).log_softmax(-1)  # (N, P, G)
        scores = (which[..., None] + joints).masked_fill(~self.glues[owners], NEVER)
        return torch.cat([special, scores.flatten(1)], dim=1), (output[:, 0], written)


def by_length(rows: Iterable[Sequence[object]]) -> list[list[int]]:
    """The indices of the rows of each length, except for empty rows."""
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        groups[len(row)].append(index)
    return [groups[length] for length in sorted(groups) if length]


def end_words(piece: Piece) -> tuple[str, str]:
    text, _ = piece.base
    return text.partition(" ")[0], text.rpartition(" ")[2]


def _shape(word: str) -> int:
    return next(index for index, ending in enumerate(SHAPES) if word.endswith(ending))
