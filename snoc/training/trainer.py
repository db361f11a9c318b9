"""Training a captioner from its first weights to its last."""

import csv
import shutil
from pathlib import Path

import numpy as np
import torch

import snoc
from snoc.memory.scenes import Scenes
from snoc.models.cell import Sizes
from snoc.models.network import Network, make_cell
from snoc.models.params import ModelParams
from snoc.runtime.device import best_device
from snoc.store.cache import cache_dir
from snoc.store.files import digest, file_sha256
from snoc.store.tensors import checksum
from snoc.training.corpus import Corpus
from snoc.training.embeddings import initialise_from
from snoc.training.examples import Examples
from snoc.training.likelihood import Likelihood
from snoc.training.loop import Curve, Plan, optimise
from snoc.training.params import TrainParams
from snoc.training.self_critical import SelfCritical

PHOTOS_FOR_STATISTICS = 2000
PLOTTED = ["epoch", "train_loss", "val_loss"]  # A curve has these columns, even if empty.


def train(
    corpus: Corpus, model: ModelParams, params: TrainParams, seed: int
) -> tuple[Network, Curve]:
    examples = Examples.of(corpus.sentences, corpus.vocabulary, params.max_length)
    val = Examples.of(corpus.val_sentences, corpus.vocabulary, params.max_length)
    network = _untrained(corpus, examples, model, seed)
    checkpoints = _checkpoint_folder(network, corpus.scenes, examples, [params.model_dump(), seed])

    plan = Plan(
        params.epochs,
        params.lr,
        params.schedule == "cosine",
        params.weight_decay,
        params.shrinkage,
        params.clip,
        seed,
        params.half_precision,
    )
    objective = Likelihood(network, corpus.scenes, examples, val, params)
    curve = optimise(network.cell, objective, plan, checkpoints / "likelihood.pt")
    if (tuning := params.self_critical).epochs:
        plan = plan._replace(
            epochs=tuning.epochs, lr=tuning.lr, cosine=False, weight_decay=0, shrinkage=0
        )
        with SelfCritical.on(network, corpus, params) as critic:
            rewards = optimise(network.cell, critic, plan, checkpoints / "self-critical.pt")
        curve += [row | {"epoch": params.epochs + row["epoch"]} for row in rewards]
    shutil.rmtree(checkpoints, ignore_errors=True)
    network.cell.eval()
    return network, curve


def save_curve(curve: Curve, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        columns = list(dict.fromkeys([*PLOTTED, *(name for row in curve for name in row)]))
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: round(value, 4) for name, value in row.items()} for row in curve)


def _untrained(corpus: Corpus, examples: Examples, params: ModelParams, seed: int) -> Network:
    torch.manual_seed(seed)
    bank = corpus.scenes.bank
    cell = make_cell(
        params, Sizes(len(corpus.vocabulary), bank.photos.shape[1], bank.regions.shape[1])
    )
    if params.embeddings:
        initialise_from(params.embeddings, cell.embed, corpus.vocabulary.tokens)
    network = Network(cell.to(best_device()), corpus.vocabulary)
    rows = np.random.default_rng(0).permutation(np.unique(examples.rows))
    sample = network.batch(corpus.scenes.take(rows[:PHOTOS_FOR_STATISTICS]))
    cell.standard_feature.fit(sample.feature)
    cell.standard_region.fit(sample.regions[sample.scores > 0])
    return network


def _checkpoint_folder(
    network: Network, scenes: Scenes, examples: Examples, settings: object
) -> Path:
    """Named after all that decides the result, so that only the same run resumes from it."""
    arrays = [
        *(scenes.bank.photos, scenes.bank.regions, *scenes.regions, *scenes.memory),
        *(scenes.sources, scenes.mix, examples.rows, examples.table),
        *(value.cpu().numpy() for value in network.cell.state_dict().values()),
    ]
    inputs = checksum({str(index): array for index, array in enumerate(arrays)})
    code = [file_sha256(path) for path in sorted(Path(snoc.__file__).parent.rglob("*.py"))]
    described = [network.cell.params.model_dump(), network.vocabulary.to_json(), settings]
    return cache_dir() / "checkpoints" / digest([inputs, code, described, network.device.type])
