"""Teach a writer to rebuild sentences from the tuples of their graphs."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from snoc.fdm.graphs.graph import SceneGraph
from snoc.fdm.graphs.network import Graphs, Network
from snoc.fdm.graphs.params import WriterParams
from snoc.fdm.graphs.pieces import Glue, Piece, align, pieces_of
from snoc.fdm.graphs.tagging import is_function_word
from snoc.fdm.graphs.writer import RARE, Writer, by_length, embedded
from snoc.runtime.console import progress
from snoc.runtime.errors import SnocError

MIN_WORD_COUNT = 3
MAX_GLUES = 79
# A word seen this often is hidden half the time, so that the network is at home with unknown words.
HALF_HIDDEN = 5


class _Example(NamedTuple):
    graph: SceneGraph
    pieces: list[Piece]  # in the sentence's order
    glues: list[Glue]


def train_writer(
    graphs: Sequence[SceneGraph], sentences: Sequence[str], params: WriterParams, seed: int
) -> Writer:
    """`graphs` are the parses of `sentences`."""
    pairs = list(zip(graphs, sentences, strict=True))
    random.Random(seed).shuffle(pairs)
    examples = [e for pair in pairs[: params.max_sentences] if (e := _example(*pair))]
    if not examples:
        raise SnocError(
            f"None of the {len(pairs)} training sentences has a scene graph to learn from. "
            "The parser reads English captions that name at least one object. "
            "For others, set fdm.enabled: false."
        )
    words = Counter(w for e in examples for piece in e.pieces for w in set(embedded(piece)))
    glues = Counter(glue for example in examples for glue in example.glues if any(glue))
    usable = [g for g, _ in glues.most_common() if all(map(is_function_word, g.opener.split()))]
    torch.manual_seed(seed)
    writer = Writer(
        sorted(word for word, count in words.items() if count >= MIN_WORD_COUNT),
        [Glue(), *usable][:MAX_GLUES],
        params,
    )
    groups = by_length(example.pieces for example in examples)
    tensors = [_tensors(writer, [examples[index] for index in group]) for group in groups]
    counts = torch.tensor([0, *(words[word] for word in writer.words)], device=writer.device)
    for network in writer.networks:
        _fit(network, tensors, HALF_HIDDEN / (HALF_HIDDEN + counts), params)
    return writer


def _example(graph: SceneGraph, sentence: str) -> _Example | None:
    if aligned := align(pieces_of(graph), sentence):
        return _Example(graph, [piece for _, piece in aligned], [glue for glue, _ in aligned])
    return None


def _tensors(writer: Writer, examples: list[_Example]) -> tuple[Graphs, Tensor]:
    graphs = writer.tensors([e.graph for e in examples], [e.pieces for e in examples])
    glues = [[writer.glue_id(glue) for glue in example.glues] for example in examples]
    return graphs, torch.tensor(glues, device=writer.device)


def _fit(
    network: Network, groups: list[tuple[Graphs, Tensor]], hiding: Tensor, params: WriterParams
) -> None:
    """`hiding` is the chance of each word to be shown as RARE."""
    network.train()
    sizes = [len(glues) for _, glues in groups]
    per_epoch = sum(math.ceil(size / params.batch_size) for size in sizes)
    epochs = max(params.epochs, math.ceil(params.min_steps / per_epoch))
    batches = [batch for _ in range(epochs) for batch in _epoch(sizes, params.batch_size)]
    optimiser = torch.optim.AdamW(network.parameters(), params.lr, weight_decay=0.2, fused=True)
    for step, (group, rows) in enumerate(progress(batches, "Training the writer", "batch")):
        done = step / len(batches)
        optimiser.param_groups[0]["lr"] = params.lr * min(0.1 + 20 * done, 1 - done)
        graphs, glues = groups[group][0].rows(rows), groups[group][1][rows]
        # One draw a piece, or its last word would give its first away.
        hidden = torch.rand(*glues.shape, 1).to(hiding.device) < hiding[graphs.words]
        graphs = graphs._replace(words=graphs.words.masked_fill(hidden, RARE))
        optimiser.zero_grad()
        # The few sentences of a rare length must not weigh as much as a whole batch.
        (network.loss(graphs, glues) * len(rows) / params.batch_size).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    network.eval()


def _epoch(sizes: list[int], batch_size: int) -> list[tuple[int, Tensor]]:
    """Shuffled batches, each a group's number and some of its rows."""
    batches = [
        (group, rows)
        for group, size in enumerate(sizes)
        for rows in torch.randperm(size).split(batch_size)
    ]
    return [batches[index] for index in torch.randperm(len(batches)).tolist()]
