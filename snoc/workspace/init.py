"""Making a folder a Git and DVC workspace that carries its own copy of the code."""

import logging
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from snoc.datasets.captions import Columns, read_captions
from snoc.datasets.coco import read_boxes
from snoc.datasets.folders import photo_names
from snoc.datasets.splits import SPLITS
from snoc.objects.folders import example_files
from snoc.runtime.errors import SnocError, first_few
from snoc.runtime.installed import PACKAGE, VERSION
from snoc.store.files import Format, digest, file_sha256, read_lines, write_text
from snoc.workspace.overlays import overlaid, overlays, write_params
from snoc.workspace.params import NONE, check_params, read_yaml

log = logging.getLogger(__name__)

FORMAT = Format("workspace", 1)
STAMP = ".snoc.json"
TAUGHT = "data/objects/taught"  # where the `teach` stage leaves them
SOURCES = ("draw", "download")  # the stages that make data, and do not run on a user's own
# Where the preset `pretrained` looks for the model that it tunes further, and where it once did.
ADAPTERS = ("snoc/adapter", "snoc/general")
CODE = ["dvc.yaml", "pipeline", "snoc"]

# The lines that each file must have.
SCAFFOLD = {
    ".gitignore": ["__pycache__/", "/.venv/", "/dvc_plots/"],
    ".dvcignore": ["__pycache__", ".DS_Store"],
    ".dvc/.gitignore": ["/config.local", "/tmp", "/cache"],
    "data/.gitignore": ["*", "!.gitignore"],
}
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


@dataclass(frozen=True)
class Inputs:
    """What the user gave. None leaves a workspace's setting as it is."""

    images: Path | None = None
    captions: Path | None = None
    splits: Path | None = None
    donors: Path | None = None
    novel: Sequence[str] | None = None
    objects: Path | None = None
    columns: Columns | None = None
    boxes: Path | None = None

    @property
    def paths(self) -> dict[str, Path]:
        """Absolute, because an experiment that runs in a copy of the workspace sees no `../x`."""
        return {name: v.resolve() for name, v in vars(self).items() if isinstance(v, Path)}


def init_workspace(folder: Path, inputs: Inputs, presets: Sequence[str]) -> None:
    """Everything is checked before anything is written."""
    folder = folder.resolve()
    if not shutil.which("git"):
        raise SnocError("DVC needs Git, which is not installed. See git-scm.com/downloads.")
    existed = (folder / "pipeline" / "none").exists()
    _check(inputs, folder)
    # DVC deletes whatever lies where a stage writes.
    names = [] if existed else [*CODE, "params.yaml", "metrics.json", *_outputs()]
    if taken := [name for name in names if (folder / name).exists()]:
        raise SnocError(f"{folder} already has {first_few(taken)}. Choose another folder.")
    params = _params(folder / "params.yaml", inputs, presets)
    was_alone = existed and is_of_objects_alone(folder)
    alone = (was_alone or bool(inputs.objects and not existed)) and not (inputs.images or presets)
    refresh = not existed or is_outdated(folder) or alone != was_alone

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        _git(folder, "init", "--quiet")
    if existed and refresh and (edited := _uncommitted(folder, CODE)):
        raise SnocError(
            f"This snoc would replace the code in {folder}, where {first_few(edited)} has "
            "uncommitted changes. Commit or undo them first."
        )
    if refresh:
        _copy_code(folder, alone)
    write_params(params, folder / "params.yaml")
    adapter = provide_adapter(folder, params)
    _write_scaffold(folder, inputs)
    written = [*SCAFFOLD, ".dvc/config", "params.yaml", *([*CODE, STAMP] if refresh else [])]
    _commit(folder, written + adapter, f"{'Update' if existed else 'Create'} the snoc workspace")


def provide_adapter(folder: Path, params: Any) -> list[str]:
    """Copy the shipped adapter into a workspace that asks for it, and list what was written."""
    if (place := params["model"]["adapter"]) not in ADAPTERS or (folder / place).exists():
        return []
    shutil.copytree(PACKAGE / "adapter", folder / place)
    return [place]


def _check(inputs: Inputs, workspace: Path) -> None:
    outputs = [workspace / output for output in (*_outputs(), *CODE)]
    for name, given in inputs.paths.items():
        kind = {"captions": "file or folder", "boxes": "file"}.get(name, "folder")
        if not (("folder" in kind and given.is_dir()) or ("file" in kind and given.is_file())):
            raise SnocError(f"--{name}: there is no {kind} {given}.")
        if workspace.is_relative_to(given):
            raise SnocError(f"The workspace cannot be inside --{name} {given}. Choose another DIR.")
        if taken := [o for o in outputs if o.is_relative_to(given) or given.is_relative_to(o)]:
            raise SnocError(
                f"--{name}: the pipeline writes {taken[0]}. Move {given}, or choose another DIR."
            )
        if given.is_dir() and (pipes := [path for path in given.rglob("*") if path.is_fifo()]):
            raise SnocError(
                f"--{name}: {first_few(pipes)} is a pipe, not a file, and DVC would wait on it "
                "for ever. Remove it."
            )
    if inputs.images and not photo_names(inputs.images):
        raise SnocError(f"--images: {inputs.images} holds no photos.")
    if inputs.splits:
        for split in SPLITS:
            read_lines(inputs.splits / f"{split}.txt")
    if inputs.objects:
        example_files(inputs.objects)
    if inputs.boxes:
        read_boxes(inputs.boxes)


def _outputs() -> list[str]:
    """What the stages write on a user's own data."""
    stages = read_yaml(_code_files()["dvc.yaml"])["stages"]
    own = [stage.get("do", stage) for name, stage in stages.items() if name not in SOURCES]
    return [output for stage in own for output in stage["outs"]]


def _params(path: Path, inputs: Inputs, presets: Sequence[str]) -> Any:
    changes = []
    source = overlaid(path, [])["source"]
    if (source["draw"] or source["download"]) and (inputs.images or inputs.captions):
        if not (inputs.images and inputs.captions):
            raise SnocError("--images and --captions go together. Give both.")
        own = {"splits": NONE, "donors": NONE, "novel": [], "hold_out_by": "names"}
        changes = [*overlays(["photos"]), {"source": {"draw": [], "download": []}, "data": own}]
    data: dict[str, Any] = {name: given.as_posix() for name, given in inputs.paths.items()}
    if inputs.novel is not None:
        data["novel"] = list(inputs.novel)
    if inputs.columns:
        data["columns"] = inputs.columns.model_dump(exclude_none=True)
    changes += [*overlays(presets), {"data": data}]
    if folder := data.pop("objects", None):
        objects = {"teach": ["examples"], "folder": folder}
        if overlaid(path, changes)["detector"]["backend"] == "trained":
            changes.append({"pool": {"source": "encoder"}})
        changes.append({"objects": objects, "detector": {"objects": TAUGHT}})
    if file := data.pop("boxes", None):
        changes += [{"boxes": {"file": file}}]
        changes += _own_detector(overlaid(path, changes))
    tree = overlaid(path, changes)
    if inputs.boxes and tree["source"]["draw"]:
        raise SnocError("--boxes needs the photos that it is about. Give --images and --captions.")
    if inputs.images and (tree["source"]["draw"] or tree["source"]["download"]):
        raise SnocError("--images does not go with a preset that brings its own data.")
    only_objects = is_of_objects_alone(path.parent) if path.exists() else inputs.objects
    wants_drawings = not only_objects or {"demo", "offline"} & {*presets}
    if presets and tree["source"]["draw"] and not wants_drawings:
        raise SnocError(
            "With this preset, --objects would train on the demo's drawings. Give --images and "
            "--captions too, or leave the preset out to score the objects alone."
        )
    if inputs.captions:
        records = read_captions(inputs.captions, check_params(tree, path).data.columns)
        lengths = sorted(len(text.split()) for record in records for text in record.captions)
        long = lengths[int(0.95 * len(lengths))] if lengths else 0
        # Or the search would cut short a model that has learnt to write at such length.
        if long > 0.8 * tree["decode"]["max_length"] and not tree["train"]["max_length"]:
            tree["decode"]["max_length"] = min(2 * long, 200)
    return tree


def _own_detector(tree: Any) -> list[Mapping[str, Any]]:
    """Taught objects and the pretrained cell read the encoder's features, and the rest its own."""
    if tree["detector"]["backend"] == "trained":
        return []  # The user may have chosen another backbone since.
    needs_encoder = tree["detector"]["objects"] != NONE or tree["model"]["cell"] == "pretrained"
    source = "encoder" if needs_encoder else "detector"
    return [*overlays(["own-detector"]), {"pool": {"source": source}}]


def _code_files() -> dict[str, Path]:
    """By their place in a workspace. A wheel has the pipeline inside the package."""
    bundled = PACKAGE / "workspace" / "bundled"
    # A workspace trains its own model.
    left_out = {bundled, *(PACKAGE / model for model in ("small", "general", "adapter"))}
    root = bundled if bundled.is_dir() else PACKAGE.parent
    files = {"dvc.yaml": root / "dvc.yaml"}
    for name, source in (("pipeline", root / "pipeline"), ("snoc", PACKAGE)):
        for path in sorted(source.rglob("*")):
            unwanted = "__pycache__" in path.parts or (
                name == "snoc" and left_out & {*path.parents}
            )
            if path.is_file() and not unwanted:
                files[f"{name}/{path.relative_to(source).as_posix()}"] = path
    return files


def _code_digest() -> str:
    return digest({name: file_sha256(path) for name, path in _code_files().items()})


def is_outdated(folder: Path) -> bool:
    """Whether another snoc is installed than made it. The user's own edits do not count."""
    if not (folder / STAMP).exists() or PACKAGE.parent == folder:
        return False  # a clone of the project, or the very code that is running
    return bool(FORMAT.read(folder / STAMP)["code"] != _code_digest())


def is_of_objects_alone(folder: Path) -> bool:
    """Whether it scores taught objects, and has no captions to train on."""
    return (folder / STAMP).exists() and "alone" in FORMAT.read(folder / STAMP)


def _copy_code(folder: Path, alone: bool) -> None:
    """All of it is copied aside first, so that a full disk leaves the old code whole."""
    files = _code_files()
    files["dvc.yaml"] = files["pipeline/objects.yaml" if alone else "dvc.yaml"]
    with TemporaryDirectory(prefix=".", suffix=".part", dir=folder) as scratch:
        for name, source in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, Path(scratch, name))
        for name in CODE:
            with suppress(FileNotFoundError):
                (folder / name).rename(Path(scratch, f"old-{name}"))
            Path(scratch, name).rename(folder / name)
    stamp = {"snoc": VERSION, "code": _code_digest()} | ({"alone": "objects"} if alone else {})
    FORMAT.write(folder / STAMP, stamp, indent=2)


def _write_scaffold(folder: Path, inputs: Inputs) -> None:
    # `dvc exp run` would commit the photos, as it does any dependency that Git does not ignore.
    inside = [p.relative_to(folder) for p in inputs.paths.values() if folder in p.parents]
    ignored = ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", path.as_posix()) for path in inside]
    for name, lines in (SCAFFOLD | {".gitignore": SCAFFOLD[".gitignore"] + ignored}).items():
        path = folder / name
        present = path.read_text("utf-8").splitlines() if path.exists() else []
        merged = present + [line for line in lines if line not in present]
        write_text(path, "\n".join(merged) + "\n")
    if not (config := folder / ".dvc" / "config").exists():
        write_text(config, DVC_CONFIG)


def _commit(folder: Path, paths: Sequence[str], message: str) -> None:
    """These paths alone, whatever else the user has staged, and whatever they ignore."""
    author = []
    if not all(_git(folder, "config", "--default=", key) for key in ("user.name", "user.email")):
        log.warning("`dvc exp run` needs `git config user.name` and `user.email` to be set.")
        author = ["-c", "user.name=snoc", "-c", "user.email=snoc@localhost"]
    _git(folder, "add", "--all", "--force", "--", *paths)
    if _uncommitted(folder, paths):
        _git(folder, *author, "commit", "--quiet", "--message", message, "--", *paths)


def _uncommitted(folder: Path, paths: Sequence[str]) -> list[str]:
    lines = _git(folder, "status", "--porcelain", "--", *paths).splitlines()
    return [line.split(maxsplit=1)[1] for line in lines]


def _git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    if done.returncode:
        raise SnocError(f"Git failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).strip()
