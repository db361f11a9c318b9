"""Photos, captions and splits."""
