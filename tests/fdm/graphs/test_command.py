import json

import pytest
import typer
from typer.testing import CliRunner

from snoc.cli.parse import parse
from snoc.runtime.errors import SnocError

CUP = {
    "objects": ["cup", "table"],
    "attributes": [["cup", "red"]],
    "relations": [["cup", "on", "table"]],
}


def run(arguments, stdin=None):
    app = typer.Typer()
    app.command()(parse)
    result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_prints_a_line_an_argument():
    assert run(["A red cup on a table.", "a red cup on the table"]) == [CUP, CUP]


def test_blank_line_of_input_keeps_its_place():
    nothing = {"objects": [], "attributes": [], "relations": []}
    assert run([], "\na red cup on a table\n") == [nothing, CUP]


def test_the_length_of_a_sentence_is_limited():
    longest = "a red cup on a table".ljust(5000)
    assert run([], f"{longest}\n{longest}") == [CUP, CUP]
    for arguments, stdin in (["a cup", f"{longest}."], None), ([], "a cup\n" + longest * 40):
        with pytest.raises(SnocError, match="Sentence 2 is over the limit of 5,000 characters"):
            run(arguments, stdin)
