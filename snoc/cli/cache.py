"""`snoc cache`."""

from typing import Annotated

from typer import Option


def cache(
    prune: Annotated[
        int | None,
        Option(
            min=0,
            metavar="DAYS",
            help="Remove what is unused for so many days; 0 removes all, and downloads too.",
        ),
    ] = None,
) -> None:
    """Show the size of the cache that workspaces share. Pruning it costs time, never results."""
    from snoc.store.cache import cache_dir
    from snoc.store.usage import items

    kept = freed = 0
    for item in items():
        stale = prune is not None and item.is_stale(prune)
        if stale:
            item.remove()
            freed += item.size
        else:
            kept += item.size
        state = "removed" if stale else f"used {int(item.days_unused)} days ago"
        print(f"{_megabytes(item.size):>12}  {state:<18}  {item.kind:<11}  {item.label}")
    print(f"{_megabytes(kept):>12}  in {cache_dir()}")
    if prune is not None:
        print(f"{_megabytes(freed):>12}  freed")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
