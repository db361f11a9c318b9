"""Extraction against the way in which research code does it."""
