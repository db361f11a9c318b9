"""What every stage starts with. Scripts import it first, so that these come first."""

import sys
from importlib.util import find_spec
from types import TracebackType

if not all(map(find_spec, ["zarr", "faiss", "pydantic"])):
    sys.exit(
        "Error: the stages run the `python` on your PATH, " + sys.executable + ", which lacks "
        "snoc's dependencies.\nActivate the environment first: source .venv/bin/activate"
    )


def _on_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Ctrl-C may come in the seconds that a script's imports take, before `run` can report it."""
    if isinstance(error, KeyboardInterrupt):
        print("Interrupted.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)


sys.excepthook = _on_error
