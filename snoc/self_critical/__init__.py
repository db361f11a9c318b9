"""Fine-tuning on a metric. Unlike the rest of training, it needs the search and the scorer."""

from snoc.models.network import Network
from snoc.self_critical.objective import SelfCritical
from snoc.training.checkpoints import checkpoint_of
from snoc.training.corpus import Corpus
from snoc.training.loop import Curve, Plan, optimise
from snoc.training.params import TrainParams


def fine_tune(network: Network, corpus: Corpus, params: TrainParams, seed: int) -> Curve:
    """Changes the network. Its epochs are numbered after those of cross-entropy."""
    if not (tuning := params.self_critical).epochs:
        return []
    plan = Plan.of(params, seed)._replace(
        epochs=tuning.epochs, lr=tuning.lr, cosine=False, weight_decay=0, decoupled_weight_decay=0
    )
    checkpoint = checkpoint_of(network, corpus, [SelfCritical.name, params.model_dump(), seed])
    with SelfCritical.on(network, corpus, params) as critic:
        curve = optimise(network.cell, critic, plan, checkpoint)
    return [row | {"epoch": params.epochs + row["epoch"]} for row in curve]
