"""Write parameters.md and commands.md from the code. `make docs` runs this."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from typer.main import get_command

from snoc.cli.app import app
from snoc.workspace.overlays import PRESETS, overlaid, overlays
from snoc.workspace.params import Params

DOCS = Path(__file__).parent
DEMO = PRESETS / "demo.yaml"

_LINE = re.compile(r"(?P<indent> *)(?P<key>\w+):(?P<value>.*?)(?:  # (?P<comment>.*))?")
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}

PARAMETERS = """# Parameters

Edit one in `params.yaml`, or try it with `dvc exp run -S memory.size=6`. The last column is what
`snoc init --images` sets, where the [`photos` preset](experiments.md#presets) differs from the
demo. `pipeline/none` stands for a file that is not used. `make docs` writes this page from the
comments in `params.yaml` and the ranges in the code.
"""
TABLE = "| Name | Meaning | Range | Demo | Photos |\n| --- | --- | --- | --- | --- |"
COMMANDS = """# Commands

Results go to standard output; progress and warnings go to standard error. A mistake ends with one
message and a non-zero status. `make docs` writes this page from each command's `--help`.
"""


def parameters() -> Iterator[str]:
    demo, photos = overlaid(DEMO, []), overlaid(DEMO, overlays(["photos"]))
    yield from (PARAMETERS, TABLE)
    for keys, comment in comments().items():
        values = [_shown(reduce(getitem, keys, tree)) for tree in (demo, photos)]
        is_section = isinstance(reduce(getitem, keys, demo), dict)
        if is_section and len(keys) == 1:
            yield f"\n## {keys[0]}\n\n{TABLE}"
        if is_section and comment:
            yield _row(f"**{'.'.join(keys)}**", comment, "", "", "")
        elif not is_section:
            differing = values[1] * (values[0] != values[1])
            yield _row(f"`{'.'.join(keys)}`", comment, _range(keys), values[0], differing)


def comments() -> dict[tuple[str, ...], str]:
    """The comment beside each key of the demo's parameters, by the key's path."""
    found: dict[tuple[str, ...], str] = {}
    keys: tuple[str, ...] = ()
    for line in filter(None, map(_LINE.fullmatch, DEMO.read_text("utf-8").splitlines())):
        keys = (*keys[: len(line["indent"]) // 2], line["key"])
        found[keys] = line["comment"] or ""
    return found


def _range(keys: tuple[str, ...]) -> str:
    section: Any = Params
    for key in keys[:-1]:
        section = section.model_fields[key].annotation
    schema = section.model_json_schema()["properties"][keys[-1]]
    return ", ".join(
        f"{sign} {schema[bound]:,}" for bound, sign in _BOUNDS.items() if bound in schema
    )


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"`[{', '.join(map(str, value))}]`"
    return (
        "`null`"
        if value is None
        else f"`{str(value).lower() if isinstance(value, bool) else value}`"
    )


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def commands() -> Iterator[str]:
    yield COMMANDS
    yield from _help(get_command(app), "snoc", None)


def _help(command: Any, name: str, parent: Any) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=100)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from _help(child, child_name, context)


def pages() -> dict[Path, str]:
    written = {"parameters.md": parameters(), "commands.md": commands()}
    return {DOCS / name: "\n".join(lines).rstrip() + "\n" for name, lines in written.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
