"""Run a stage of the FDM branch or, with `fdm.enabled: false`, leave its outputs empty."""

import sys
from importlib import import_module
from pathlib import Path

from pipeline.stage.running import Params, run
from snoc.workspace.params import read_yaml


def main(params: Params) -> None:
    stage = sys.argv[1]
    if params.fdm.enabled:
        import_module(f"pipeline.fdm.{stage}").main(params)
        return
    for output in map(Path, read_yaml(Path("dvc.yaml"))["stages"][stage]["outs"]):
        marker = output if output.suffix else output / "disabled"
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_text("[]\n" if marker.suffix == ".json" else "")


if __name__ == "__main__":
    run(main)
