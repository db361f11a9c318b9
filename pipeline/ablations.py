"""Not a stage: queue the SNOC paper's variants as DVC experiments. `make ablations` runs this.

They have the FDM branch off and no constraints, so that each differs from the first in one thing.
"""

import subprocess
import sys

SHARED = ["fdm.enabled=false", "decode.constrain=false"]
VARIANTS = {
    "snoc": [],
    "lrcn": ["model.cell=lrcn", "model.context=false", "model.attend=false"],
    "dnoc": ["model.proxy=placeholder"],
    "no-retrieving": ["model.cell=lrcn"],
    "no-addressing": ["model.addressing=random"],
    "gru": ["model.rnn=gru"],
    "bert": ["model.embeddings=google-bert/bert-base-uncased"],
    **{f"memory-{size}": [f"memory.size={size}"] for size in (0, 1, 2, 6, 10)},
    **{
        f"scst-{reward}": [f"train.self_critical.{s}" for s in ("epochs=20", f"reward={reward}")]
        for reward in ("cider", "meteor")
    },
    **{
        name: [f"detector.{s}" for s in ("backend=torchvision", f"name={model}", *sizes)]
        + ["pool.source=encoder"]  # SSD has no features of its own.
        for name, model, sizes in (
            ("ssd", "ssd300_vgg16", ()),
            ("mask-rcnn", "maskrcnn_resnet50_fpn", ("size=800", "max_size=1333")),
        )
    },
}


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in VARIANTS]:
        sys.exit(f"Error: there is no variant {unknown[0]}. Choose from {', '.join(VARIANTS)}.")
    for name in names or VARIANTS:
        changes = [f"--set-param={change}" for change in SHARED + VARIANTS[name]]
        if status := subprocess.call(["dvc", "exp", "run", "--queue", f"--name={name}", *changes]):
            sys.exit(status)
    print("Run them with `dvc exp run --run-all`, then compare them with `snoc table`.")


if __name__ == "__main__":
    main(sys.argv[1:])
