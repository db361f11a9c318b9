"""The writer's network: a graph encoder, and a decoder that points at pieces.

Each step picks one unwritten piece and the glue before it. Pieces are copied, never spelt, so a
word that training never saw is written as well as any other.

Shapes: B graphs, P pieces, T steps, H hidden size, E kinds of edge, G glues.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from snoc.graphs.pieces import Edge, Kind

ROUNDS = 2  # of message passing
SHAPES = ("ing", "ed", "ss", "s", "ly", "")  # endings that say how an unknown word behaves


class Graphs(NamedTuple):
    """Graphs with the same number of pieces, so that nothing is padded."""

    kinds: Tensor  # (B, P)
    words: Tensor  # (B, P, 2): each piece's first and last word
    shapes: Tensor  # (B, P, 2): the endings of those words
    edges: Tensor  # (B, P, P)

    def rows(self, index: Tensor) -> "Graphs":
        return Graphs(*(part[index] for part in self))


class Network(nn.Module):
    def __init__(self, words: int, glues: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.kind = nn.Embedding(len(Kind), hidden)
        self.word = nn.Embedding(words, hidden)
        self.shape = nn.Embedding(len(SHAPES), hidden)
        self.glue = nn.Embedding(glues, hidden)
        self.edge = nn.Embedding(len(Edge), hidden)
        for table in (self.kind, self.word, self.shape, self.glue, self.edge):
            nn.init.normal_(table.weight, std=0.2)
        self.merge = nn.Linear(2 * hidden, hidden)
        self.rounds = nn.ModuleList(nn.Linear(len(Edge) * hidden, hidden) for _ in range(ROUNDS))
        self.norm = nn.LayerNorm(hidden)
        self.gru = nn.GRU(hidden, hidden, batch_first=True)
        self.key = nn.Linear(hidden, hidden)
        self.query = nn.Linear(hidden, hidden)
        self.coverage = nn.Linear(2 * len(Edge), hidden)
        self.mix = nn.Sequential(nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU())
        self.pointer = nn.Linear(hidden, 1)
        self.glue_logits = nn.Linear(hidden, glues)

    def encode(self, graphs: Graphs) -> Tensor:
        """Each piece in the light of its neighbours: (B, P, H). Their order plays no part."""
        ends = self.word(graphs.words) + self.shape(graphs.shapes)  # (B, P, 2, H)
        pieces: Tensor = self.merge(self.dropout(ends.flatten(2))) + self.kind(graphs.kinds)
        adjacent = _one_hot(graphs.edges)
        mean = adjacent / adjacent.sum(2, keepdim=True).clamp(min=1)
        for layer in self.rounds:
            messages = torch.einsum("bpqe,bqh->bpeh", mean, pieces)
            pieces = self.norm(pieces + self.dropout(layer(messages.flatten(2)).relu()))
        return pieces

    def choose(
        self, graphs: Graphs, keys: Tensor, hidden: Tensor, written: Tensor, from_last: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The log-probability of each piece, (B, T, P), and the features for its glue, (.., H).

        `keys` is (B, P, H) and `hidden` (B, T, H). `written` (B, T, P) marks the pieces so far,
        and `from_last` (B, T, P) is the Edge to each piece from the latest.
        """
        status = torch.stack([written, ~written], dim=-1).float()
        neighbours = torch.einsum("bpqe,btqs->btpes", _one_hot(graphs.edges), status)
        features: Tensor = self.mix(
            keys[:, None]
            + self.query(hidden)[:, :, None]
            + self.edge(from_last)
            + self.coverage(neighbours.flatten(3).clamp(max=1))
        )
        logits = self.pointer(features)[..., 0]
        available = _available(graphs, written, from_last)
        return logits.masked_fill(~available, -torch.inf).log_softmax(-1), features

    def loss(self, graphs: Graphs, glues: Tensor) -> Tensor:
        """Cross-entropy a step, for pieces in their sentence's order. `glues` is (B, P)."""
        pieces = self.encode(graphs)
        batch, count, _ = pieces.shape
        inputs = nn.functional.pad(pieces + self.glue(glues), (0, 0, 1, -1))
        hidden = self.dropout(self.gru(inputs)[0])
        written = torch.ones(count, count, dtype=torch.bool, device=pieces.device).tril(-1)
        from_last = nn.functional.pad(graphs.edges, (0, 0, 1, -1), value=Edge.NONE).long()
        log_probs, features = self.choose(
            graphs, self.key(self.dropout(pieces)), hidden, written.expand(batch, -1, -1), from_last
        )
        glue_logits = self.glue_logits(features.diagonal(dim1=1, dim2=2).transpose(1, 2))
        glue_loss = nn.functional.cross_entropy(glue_logits.flatten(0, 1), glues.flatten())
        return glue_loss - log_probs.diagonal(dim1=1, dim2=2).mean()


def waiting(before: Tensor, written: Tensor) -> Tensor:
    """The pieces p with an unwritten q where before[p, q]: (B, P, P), (B, T, P) -> (B, T, P)."""
    return (before[:, None] & ~written[:, :, None]).any(-1)


def _available(graphs: Graphs, written: Tensor, from_last: Tensor) -> Tensor:
    """A piece is written once. A node is finished before all else, with its name last."""
    earlier_kind = graphs.kinds[:, None, :] < graphs.kinds[:, :, None]
    ready = ~written & ~waiting((graphs.edges == Edge.SAME) & earlier_kind, written)
    unfinished = ready & (from_last == Edge.SAME)
    return torch.where(unfinished.any(-1, keepdim=True), unfinished, ready)


def _one_hot(edges: Tensor) -> Tensor:
    return nn.functional.one_hot(edges.long(), len(Edge)).float()
