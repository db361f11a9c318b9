"""Caption the examples that were held aside, and score the objects that have no captions."""

from pipeline.stage import paths
from pipeline.stage.running import Params, run
from snoc.captioner.captioner import Captioner
from snoc.captioner.exam import examine
from snoc.objects.folders import split_examples
from snoc.store.files import write_json


def main(params: Params) -> None:
    assert params.objects.folder  # or dvc.yaml would not run this stage
    skip = params.data.on_bad_image == "skip"
    examples = split_examples(params.objects.folder, params.objects.aside, skip)
    models = ["snoc", "fdm"] if params.fdm.enabled else ["snoc"]
    exams = {model: examine(Captioner(paths.MODELS / model), examples) for model in models}
    write_json(paths.EXAM / "captions.json", {m: e.captions for m, e in exams.items()}, indent=1)
    write_json(paths.EXAM / "scores.json", {m: e.scores for m, e in exams.items()}, indent=2)


if __name__ == "__main__":
    run(main)
