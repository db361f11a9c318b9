"""Parse each training caption into a scene graph."""

from pipeline import paths
from pipeline.stage import Params
from snoc.console import progress
from snoc.datasets.dataset import Dataset
from snoc.fdm.graphs import save_graphs
from snoc.graphs.parser import parse
from snoc.language.words import sentence


def main(params: Params) -> None:
    captions = progress(Dataset.load(paths.DATASET).sentences, "parse", "caption")
    save_graphs([parse(sentence(tokens)) for _, tokens in captions], paths.GRAPHS)
