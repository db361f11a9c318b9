"""Workspaces: their parameters, the presets, and `snoc init`."""
