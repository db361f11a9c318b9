"""Beam search over the orders of a graph's pieces and their glues.

The captioners' search gives one winner among sentences of any length. Here all are equally long,
and the whole beam is wanted.

Shapes: B graphs, K beams, P pieces, G glues, H hidden size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from snoc.fdm.graphs.network import Graphs, Network, available, waiting
from snoc.fdm.graphs.pieces import Edge


class Beams(NamedTuple):
    pieces: Tensor  # (B, K, P): in the order of writing
    glues: Tensor  # (B, K, P)
    scores: Tensor  # (B, K): log-probabilities, best first; -inf for an empty place


def search(
    networks: Sequence[Network], graphs: Graphs, before: Tensor, allowed: Tensor, beam: int
) -> Beams:
    """The likeliest sentences, by the mean of the networks' log-probabilities.

    Piece p waits for piece q where `before` (B, P, P), and takes the glues in `allowed` (B, P, G).
    """
    batch, count, glues = allowed.shape
    rows = torch.arange(batch, device=allowed.device)[:, None]
    decoders = [_Decoder(network, graphs) for network in networks]
    tokens = rows.new_zeros(batch, 1, 0)  # each is piece * G + glue
    totals = torch.zeros(batch, 1, device=allowed.device)
    written = allowed.new_zeros(batch, 1, count)
    from_last = rows.new_full(written.shape, Edge.NONE)

    for _ in range(count):
        ready = available(graphs, written, from_last) & totals.isfinite()[..., None]
        scores = sum(decoder.scores(ready, written, from_last) for decoder in decoders)
        open_ = (ready & ~waiting(before, written))[..., None] & allowed[:, None]  # (B, K, P, G)
        candidates = totals[..., None, None] + scores / len(decoders)
        width = int(open_.sum((1, 2, 3)).max().clamp(1, beam))
        totals, picks = candidates.masked_fill(~open_, -torch.inf).flatten(1).topk(width)
        parents, token = picks // (count * glues), picks % (count * glues)
        piece, glue = token // glues, token % glues
        tokens = torch.cat([tokens[rows, parents], token[..., None]], dim=-1)
        written = written[rows, parents].scatter(-1, piece[..., None], True)
        from_last = graphs.edges[rows, piece].long()
        for decoder in decoders:
            decoder.advance(rows, parents, piece, glue)
    return Beams(tokens // glues, tokens % glues, totals)


class _Decoder:
    """One network's state in the search."""

    def __init__(self, network: Network, graphs: Graphs) -> None:
        self.network, self.graphs = network, graphs
        self.pieces = network.encode(graphs)  # (B, P, H)
        start = torch.zeros_like(self.pieces[:, :1])
        self.hidden = self._step(start, start)  # (B, K, H)

    def scores(self, ready: Tensor, written: Tensor, from_last: Tensor) -> Tensor:
        """The log-probability of each ready piece with each glue: (B, K, P) -> (B, K, P, G)."""
        which, features = self.network.choose(
            self.graphs, self.pieces, self.hidden, ready, written, from_last
        )
        joint = which[ready][:, None] + self.network.glue_logits(features).log_softmax(-1)
        return joint.new_zeros(*ready.shape, joint.shape[-1]).index_put((ready,), joint)

    def advance(self, rows: Tensor, parents: Tensor, piece: Tensor, glue: Tensor) -> None:
        inputs = self.pieces[rows, piece] + self.network.embed_glue(glue)
        self.hidden = self._step(inputs, self.hidden[rows, parents])

    def _step(self, inputs: Tensor, hidden: Tensor) -> Tensor:
        sequences, state = inputs.flatten(0, 1)[:, None], hidden.flatten(0, 1)[None]
        output: Tensor = self.network.gru(sequences, state)[0]
        return output.view_as(hidden)
