"""Presets: YAML overlays that are written into params.yaml, whose comments stay."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from snoc.runtime.errors import SnocError, did_you_mean
from snoc.store.files import atomic
from snoc.workspace.params import check_params, read_yaml
from snoc.workspace.template import defaults, written

PRESETS = Path(__file__).parent / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def overlays(names: Iterable[str]) -> list[Mapping[str, Any]]:
    """Each preset, after the presets under its `include` and the defaults under its `reset`."""
    found: list[Mapping[str, Any]] = []
    for name in names:
        if name not in preset_names():
            raise SnocError(
                f"There is no preset {name!r}.{did_you_mean(name, preset_names())} "
                f"The presets are {', '.join(preset_names())}."
            )
        preset = read_yaml(PRESETS / f"{name}.yaml")
        found += overlays(preset.pop("include", []))
        found += [_picked(defaults(), name) for name in preset.pop("reset", [])]
        found.append(preset)
    return found


def _picked(tree: Mapping[str, Any], name: str) -> dict[str, Any]:
    key, _, rest = name.partition(".")
    return {key: _picked(tree[key], rest) if rest else tree[key]}


def demo_params() -> str:
    """The params.yaml that a workspace starts with."""
    values = defaults()
    _merge(values, overlays(["demo"])[-1])
    return written(values)


def overlaid(path: Path, changes: Iterable[Mapping[str, Any]]) -> Any:
    """The content of params.yaml with the changes made, and with the parameters that it lacks."""
    tree = read_yaml(path) if path.exists() else YAML().load(demo_params())
    if not isinstance(tree, dict):
        raise SnocError(f"{path} holds no parameters. Restore it, or delete it and `snoc init .`")
    _rename(tree)
    _fill(tree, _as_without_them(tree))
    _fill(tree, defaults())
    for change in changes:
        _merge(tree, change)
    check_params(tree, path)
    return tree


def write_params(tree: Any, path: Path) -> None:
    yaml = YAML()
    yaml.width = 4096
    yaml.representer.add_representer(
        type(None), lambda self, _: self.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    with atomic(path) as scratch:
        yaml.dump(tree, scratch)


def _rename(tree: Mapping[str, Any]) -> None:
    """The former name stays as a null, since `dvc exp run -S` sets only what the file has."""
    train = tree.get("train")
    if isinstance(train, dict) and train.get("shrinkage") is not None:
        train["decoupled_weight_decay"], train["shrinkage"] = train["shrinkage"], None


def _as_without_them(tree: Mapping[str, Any]) -> dict[str, Any]:
    """Values of newer parameters at which an older workspace's experiment stays what it was."""
    model = tree["model"] if isinstance(tree.get("model"), dict) else {}
    return {
        "model": {"feature_dropout": model.get("dropout", defaults()["model"]["dropout"])},
        "train": {"decoupled_weight_decay": 0.0},
        "fdm": {"confusion": {"smoothing": 0, "size_ratio": 1e6}, "augment": {"hosts": 1.0}},
    }


def _merge(tree: Any, change: Mapping[str, Any]) -> None:
    for key, value in change.items():
        if isinstance(value, Mapping) and isinstance(tree.get(key), dict):
            _merge(tree[key], value)
        elif isinstance(value, list):
            tree[key] = CommentedSeq(value)
            tree[key].fa.set_flow_style()
        else:
            tree[key] = value


def _fill(tree: Any, complete: Mapping[str, Any]) -> None:
    if isinstance(tree, dict):
        for key, value in complete.items():
            if isinstance(tree.setdefault(key, value), dict) and isinstance(value, Mapping):
                _fill(tree[key], value)
