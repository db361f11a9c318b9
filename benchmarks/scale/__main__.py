"""python -m benchmarks.scale FOLDER: time and memory of each stage, at COCO's size and a tenth.

FOLDER needs 25 GB, and keeps the results of all runs. Times are CPU seconds, so that other work on
the machine hardly moves them.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import psutil

from benchmarks.scale.generated import write_inputs, write_stores
from snoc.scoring.params import HELD_OUT
from snoc.workspace.init import Inputs, init_workspace
from snoc.workspace.overlays import overlaid, write_params
from snoc.workspace.params import read_yaml

SIZES = {"tenth": 0.1, "full": 1.0}
NETWORKS = ("detect", "pool", "encode")  # Their stores are generated.
SETTINGS = {
    "detector": {"backend": "torchvision", "name": "fasterrcnn_resnet50_fpn"},  # for its classes
    "train": {"epochs": 1},
    "fdm": {"base_epochs": 1, "attributes": {"epochs": 1}, "writer": {"epochs": 1}},
}


def make_workspace(folder: Path, share: float, changes: dict[str, Any]) -> Path:
    inputs, workspace = folder / "inputs", folder / "workspace"
    if not inputs.exists():
        write_inputs(inputs, share)
    given = [inputs / name for name in ("images", "captions.json", "splits")]
    init_workspace(workspace, Inputs(*given, novel=HELD_OUT), ["paper-snoc"])
    params = workspace / "params.yaml"
    write_params(overlaid(params, [SETTINGS, changes]), params)
    if not (workspace / "data" / "features.zarr").exists():
        write_stores(workspace / "data", share)
    return workspace


def measure(command: Sequence[object], workspace: Path) -> dict[str, Any]:
    """CPU time, and the peak of the memory that no file backs, with that of child processes."""
    start, peak = os.times(), 0
    own = {"PYTHONPATH": str(workspace), "SNOC_CACHE_DIR": str(workspace.parent / "cache")}
    arguments, env = list(map(str, command)), os.environ | own
    with psutil.Popen(arguments, cwd=workspace, env=env, stdout=subprocess.PIPE) as process:
        for tick in takewhile(lambda _: process.poll() is None, count()):
            with suppress(psutil.NoSuchProcess):
                if tick % 20 == 0:  # Finding them is slow.
                    family = [process, *process.children(recursive=True)]
                memory = [member.memory_info() for member in family]
                peak = max(peak, sum(m.rss - m.shared for m in memory))
            time.sleep(0.1)
        said = process.stdout.read().decode().strip().rpartition("\n")[2]
    if process.returncode:
        sys.exit(f"{' '.join(arguments)} failed.")
    end = os.times()
    cpu = end.children_user + end.children_system - start.children_user - start.children_system
    return {"seconds": cpu, "wall": end.elapsed - start.elapsed, "gb": peak / 1e9, "note": said}


def idle_repro(workspace: Path) -> dict[str, Any]:
    measure(["dvc", "commit", "--force", "--quiet"], workspace)
    result = measure(["dvc", "repro"], workspace)
    files = sum(path.is_file() for path in workspace.glob("data/*.zarr/**/*"))
    return result | {"note": f"{result['note']} {files} files in the stores."}


def report(results: dict[str, dict[str, Any]]) -> None:
    print("| Stage | Tenth, s | Full, s | Ratio | Full, GB | |\n" + "| --- " * 6 + "|")
    for stage in filter(results["tenth"].__contains__, results["full"]):
        tenth, full = results["tenth"][stage]["seconds"], results["full"][stage]
        cells = f"{tenth:.1f} | {full['seconds']:.1f} | {full['seconds'] / tenth:.1f}"
        print(f"| `{stage}` | {cells} | {full['gb']:.1f} | {full['note']} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=300, help="of each captioner, at full size")
    parser.add_argument("--batch", type=int, default=256, help="sentences in a step")
    parser.add_argument("--captioned", type=float, default=1, help="the share that is decoded")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--stages", nargs="+", help="only these; `idle` is the last")
    parser.add_argument("--fdm", action="store_true", help="switch that branch on")
    options = parser.parse_args()

    saved = options.folder / "results.json"
    results = json.loads(saved.read_bytes()) if saved.exists() else {size: {} for size in SIZES}
    changes = {"train": {"batch": options.batch}, "fdm": {"enabled": options.fdm}}
    for size in options.sizes:
        workspace = make_workspace(options.folder.resolve() / size, SIZES[size], changes)
        steps = max(round(options.steps * SIZES[size]), 1)
        runner = [sys.executable, Path(__file__).with_name("shortened.py"), steps]
        stages = read_yaml(workspace / "dvc.yaml")["stages"]
        # An optional stage, such as `download`, has a `foreach` in the place of a command.
        measured = [s for s in stages if "cmd" in stages[s] and s not in NETWORKS]
        measured = [s for s in measured if options.fdm or "matrix" not in stages[s]]
        for stage in options.stages or [*measured, "idle"]:
            if stage == "idle":
                result = idle_repro(workspace)
            else:
                module = stages[stage]["cmd"].removeprefix("python -m ")
                result = measure([*runner, options.captioned, module], workspace)
            print(size, stage, result, file=sys.stderr)
            results[size][stage] = result
            saved.write_text(json.dumps(results, indent=1))
    report(results)


if __name__ == "__main__":
    main()
