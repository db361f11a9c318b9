"""One short script for each stage of dvc.yaml. The algorithms are in `snoc`."""
