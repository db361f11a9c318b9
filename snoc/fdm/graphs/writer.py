"""From scene graphs back to sentences (the decoder of Eq. 3 in the FDM paper).

Shapes: B graphs, P pieces, G glues.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from snoc.fdm.graphs.fidelity import most_faithful
from snoc.fdm.graphs.graph import SceneGraph
from snoc.fdm.graphs.network import Graphs, Network
from snoc.fdm.graphs.params import WriterParams
from snoc.fdm.graphs.pieces import Glue, Piece, edges_of, pieces_of, precedence
from snoc.fdm.graphs.search import search
from snoc.fdm.graphs.traits import traits
from snoc.language.inflection import mend_articles
from snoc.language.words import sentence
from snoc.runtime.device import best_device
from snoc.runtime.errors import DamagedError
from snoc.store.files import Format
from snoc.store.tensors import load_tensors, save_tensors

FORMAT = Format("scene-graph writer", 2)
RARE = 0  # stands for any word, or any glue, that is not on the writer's list
BATCH = 128


class Writer:
    def __init__(self, words: list[str], glues: list[Glue], params: WriterParams) -> None:
        self.words, self.glues, self.params = words, glues, params
        self._word_ids = {word: index for index, word in enumerate(words, RARE + 1)}
        self._glue_ids = {glue: index for index, glue in enumerate(glues, RARE + 1)}
        self.device = best_device()
        self.networks = [
            Network(len(words) + 1, [Glue(), *glues], params.hidden, params.dropout)
            for _ in range(params.networks)
        ]
        self._modules = nn.ModuleList(self.networks).to(self.device).eval()

    def write(self, graphs: Sequence[SceneGraph]) -> list[str]:
        """One sentence a graph, in lower case, with each piece of the graph exactly once."""
        return [most_faithful(*pair) for pair in zip(graphs, self.beams(graphs), strict=True)]

    def beams(self, graphs: Sequence[SceneGraph]) -> list[list[str]]:
        """Each graph's likeliest sentences, best first."""
        pieces = [pieces_of(graph) for graph in graphs]
        beams = [[""] for _ in graphs]
        for group in by_length(pieces):
            for start in range(0, len(group), BATCH):
                batch = group[start : start + BATCH]
                found = self._search([graphs[i] for i in batch], [pieces[i] for i in batch])
                for index, beam in zip(batch, found, strict=True):
                    beams[index] = beam
        return beams

    def save(self, folder: Path) -> None:
        weights = {name: value.cpu().numpy() for name, value in self._modules.state_dict().items()}
        save_tensors(folder / "weights.safetensors", FORMAT, weights)
        content = {"params": self.params.model_dump(), "words": self.words, "glues": self.glues}
        FORMAT.write(folder / "writer.json", content)

    @classmethod
    def load(cls, folder: Path) -> "Writer":
        content = FORMAT.read(folder / "writer.json")
        glues = [Glue(*glue) for glue in content["glues"]]
        writer = cls(content["words"], glues, WriterParams(**content["params"]))
        path = folder / "weights.safetensors"
        try:
            weights = load_tensors(path, FORMAT)
            writer._modules.load_state_dict({k: torch.tensor(v) for k, v in weights.items()})
        except (DamagedError, RuntimeError):
            raise DamagedError(
                path, "is missing, damaged or from an older snoc. Train the writer again."
            ) from None
        return writer

    def tensors(self, graphs: Sequence[SceneGraph], pieces: Sequence[list[Piece]]) -> Graphs:
        """The network's input, for graphs that have equally many pieces."""
        keys = [[embedded(piece) for piece in row] for row in pieces]
        parts = (
            [[int(piece.kind) for piece in row] for row in pieces],
            [[[self._word_ids.get(word, RARE) for word in key] for key in row] for row in keys],
            np.array([[traits(piece.base[0]) for piece in row] for row in pieces]),
            np.stack([edges_of(*pair) for pair in zip(graphs, pieces, strict=True)]),
        )
        return Graphs(*(torch.as_tensor(part, device=self.device) for part in parts))

    def glue_id(self, glue: Glue) -> int:
        return self._glue_ids.get(glue, RARE)

    @torch.inference_mode()
    def _search(self, graphs: list[SceneGraph], pieces: list[list[Piece]]) -> list[list[str]]:
        waits = np.stack([precedence(*pair) for pair in zip(graphs, pieces, strict=True)])
        before = torch.as_tensor(waits, device=self.device)
        inputs, allowed = self.tensors(graphs, pieces), self._allowed_glues(pieces)
        found = search(self.networks, inputs, before, allowed, self.params.beam)
        beams = []
        for own, *hypotheses in zip(pieces, *(part.tolist() for part in found), strict=True):
            sentences = (
                self._join([own[index] for index in order], glues)
                for order, glues, score in zip(*hypotheses, strict=True)
                if math.isfinite(score)
            )
            beams.append(list(dict.fromkeys(sentences)) or [""])
        return beams

    def _allowed_glues(self, pieces: list[list[Piece]]) -> Tensor:
        """A piece's own glue if it has one, else any that the writer can spell: (B, P, G)."""
        openers = [
            [-1 if p.opener is None else self.glue_id(p.glue(p.opener)) for p in r] for r in pieces
        ]
        given = torch.tensor(openers, device=self.device)[..., None]
        ids = torch.arange(len(self.glues) + 1, device=self.device)
        return torch.where(given < 0, ids != RARE, ids == given)

    def _join(self, pieces: list[Piece], glues: list[int]) -> str:
        parts = (piece.written(self.glues[g - 1]) for piece, g in zip(pieces, glues, strict=True))
        return sentence(mend_articles(" ".join(parts).split())).replace(" ,", ",")


def by_length(rows: Iterable[Sequence[object]]) -> list[list[int]]:
    """The indices of the rows of each length, except for empty rows."""
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        groups[len(row)].append(index)
    return [groups[length] for length in sorted(groups) if length]


def embedded(piece: Piece) -> tuple[str, str, str]:
    """The first word, the last, and all after the first: "sit", "of" and "on top of"."""
    text, _ = piece.base
    first, _, rest = text.partition(" ")
    return first, text.rpartition(" ")[2], rest or text
