"""One short script for each stage of dvc.yaml. The algorithms are in `snoc`."""

import sys
from importlib.util import find_spec

if not all(map(find_spec, ["zarr", "faiss", "pydantic"])):
    sys.exit(
        "Error: the stages run the `python` on your PATH, " + sys.executable + ", which lacks "
        "snoc's dependencies.\nActivate the environment first: source .venv/bin/activate"
    )
