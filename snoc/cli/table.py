"""`snoc table`."""

from typing import Annotated

from typer import Argument, Option

SCORES = "data/scores.json"
COLUMNS = ["test.f1", "test.novel.cider", "test.seen.cider"]


def table(
    revisions: Annotated[
        list[str] | None,
        Argument(metavar="[REV]...", help="Experiments or commits; by default all on HEAD."),
    ] = None,
    score: Annotated[
        list[str] | None,
        Option(help=f"A column: any key of {SCORES}, such as snoc.test.novel.meteor; repeatable."),
    ] = None,
) -> None:
    """Print this workspace's experiments as a Markdown table, with seeds averaged."""
    from snoc.workspace.table import markdown, read_runs

    runs = read_runs(revisions or [], SCORES)
    usual = [f"{model}.{column}" for model in ("snoc", "fdm") for column in COLUMNS]
    print(markdown(runs, score or [c for c in usual if any(c in run.scores for run in runs)]))
