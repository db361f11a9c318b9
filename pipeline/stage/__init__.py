"""What every stage starts with. Scripts import it first, so that this check comes first."""

import sys
from importlib.util import find_spec

if not all(map(find_spec, ["zarr", "faiss", "pydantic"])):
    sys.exit(
        "Error: the stages run the `python` on your PATH, " + sys.executable + ", which lacks "
        "snoc's dependencies.\nActivate the environment first: source .venv/bin/activate"
    )
