"""params.yaml, written from the code: a parameter's default, range and meaning stand on one line.

Its meaning is the comment beside its field, or on the line above.
"""

import inspect
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from snoc.runtime.section import Section
from snoc.workspace.params import NONE, Params, subsections

OPENING = """\
# The dozen that people change. Edit one below, or try it: dvc exp run -S memory.size=6
#
#   data.images     your photos                 model.width     the captioner's size
#   data.captions   their captions              train.epochs    how long it trains
#   data.novel      objects to hold out         train.lr        how fast it learns
#   detector.name   what finds objects          decode.beam     how widely it searches
#   encoder.name    what sees the photo         fdm.enabled     a second, augmented model
#   memory.size     objects kept in mind        seed            another draw of the same run
#
# `pipeline/none` stands for a file that is not used.
"""


def defaults(section: type[Section] = Params) -> dict[str, Any]:
    """As params.yaml spells them. A parameter that has none is left to the demo's preset."""
    tree: dict[str, Any] = {}
    for name, field in section.model_fields.items():
        if inner := subsections(section).get(name):
            tree[name] = defaults(inner)
        elif not field.is_required():
            value = list(field.default) if isinstance(field.default, tuple) else field.default
            tree[name] = NONE if field.annotation == Path | None else value
    return tree


def meaning(section: type[Section], name: str) -> str:
    """Its choices, if it has a fixed few, and its comment."""
    source = inspect.getsource(section)
    found = re.search(rf"(?:    # (.*))?\n    {name}: .*?(?:  # (.*))?\n", source)
    kind = section.model_fields[name].annotation
    choices = " | ".join(get_args(kind)) if get_origin(kind) is Literal else ""
    return ": ".join(filter(None, [choices, *(found.groups() if found else ())]))


def written(values: Mapping[str, Any]) -> str:
    return "\n".join([OPENING, *_lines(values, Params, "")]) + "\n"


def spelt(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(spelt, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def _lines(values: Mapping[str, Any], section: type[Section], indent: str) -> Iterator[str]:
    for name in section.model_fields:
        comment = f"  # {text}" if (text := meaning(section, name)) else ""
        if inner := subsections(section).get(name):
            yield f"{indent}{name}:{comment}" if indent else f"\n{name}:{comment}"
            yield from _lines(values[name], inner, f"{indent}  ")
        else:
            yield f"{indent}{name}: {spelt(values[name])}{comment}"
