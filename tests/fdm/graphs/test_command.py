import json

import typer
from typer.testing import CliRunner

from snoc.cli.parse import parse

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
