"""python -m benchmarks.open_images CLASSES.csv > open-images.yaml: OWL-ViT as nocaps's detector.

CLASSES.csv is Open Images' list of boxable classes, oidv7-class-descriptions-boxable.csv.
"""

import csv
import sys
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from snoc.objects.by_name import OPEN_VOCABULARY


def detector(classes: Path) -> dict[str, Any]:
    """Without the parts of a body, which every photo of a person shows and few captions name."""
    with classes.open(encoding="utf-8", newline="") as file:
        names = [row["DisplayName"] for row in csv.DictReader(file)]
    things = [name for name in names if not name.startswith("Human ")]
    return OPEN_VOCABULARY.model_dump(exclude_defaults=True) | {"classes": things}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    YAML().dump({"detector": detector(Path(sys.argv[1]))}, sys.stdout)
