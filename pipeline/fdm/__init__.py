"""The stages of the FDM branch, run as `python -m pipeline.fdm STAGE`."""
