"""`snoc parse`: the scene graph of each sentence."""

import json
import sys
from typing import Annotated

import typer

from snoc.runtime.errors import SnocError


def parse(
    sentences: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SENTENCE]...",
            help="Sentences, each in quotes. Without any, the lines of standard input.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Print the objects, attributes and relations of each sentence, as one line of JSON."""
    from snoc.fdm.graphs import parser
    from snoc.fdm.graphs.tuples import as_tuples

    try:
        for sentence in sentences or sys.stdin:
            print(json.dumps(as_tuples(parser.parse(sentence))._asdict()), flush=True)
    except UnicodeDecodeError as error:
        raise SnocError(
            f"Standard input is not {error.encoding} text. Convert it, with iconv for one."
        ) from None
