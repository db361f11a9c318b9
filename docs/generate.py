"""Write parameters.md, commands.md and the demo's params.yaml from the code."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from typer.main import get_command

from snoc.cli.app import app
from snoc.runtime.section import Section
from snoc.workspace.overlays import demo_params
from snoc.workspace.params import Params, subsections
from snoc.workspace.template import defaults, meaning, spelt

DOCS = Path(__file__).parent

_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}

PARAMETERS = """# Parameters

Edit one in `params.yaml`, or try it with `dvc exp run -S memory.size=6`. A workspace on your own
photos starts from the defaults, and the last column is what the demo sets instead. `pipeline/none`
stands for a file that is not used. `make docs` writes this page from each package's `params.py`.
"""
TABLE = "| Name | Meaning | Range | Default | Demo |\n| --- | --- | --- | --- | --- |"
COMMANDS = """# Commands

Results go to standard output; progress and warnings go to standard error. A mistake ends with one
message and a non-zero status. `make docs` writes this page from each command's `--help`.
"""


def parameters() -> Iterator[str]:
    yield from (PARAMETERS, TABLE)
    yield from _rows(Params, YAML().load(demo_params()), "")


def _rows(section: type[Section], demo: Mapping[str, Any], prefix: str) -> Iterator[str]:
    usual, schemas = defaults(section), section.model_json_schema()["properties"]
    for name, schema in schemas.items():
        comment = meaning(section, name)
        if inner := subsections(section).get(name):
            if not prefix:
                yield f"\n## {name}\n\n{TABLE}"
            if comment:
                yield _row(f"**{prefix}{name}**", comment, "", "", "")
            yield from _rows(inner, demo[name], f"{prefix}{name}.")
        else:
            bounds = [f"{sign} {schema[key]:,}" for key, sign in _BOUNDS.items() if key in schema]
            default, shown = (f"`{spelt(t[name])}`" if name in t else "" for t in (usual, demo))
            differing = "" if shown == default else shown
            yield _row(f"`{prefix}{name}`", comment, ", ".join(bounds), default, differing)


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
    (DOCS.parent / "params.yaml").write_text(demo_params(), "utf-8")
