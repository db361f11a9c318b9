"""Caption photos of objects that no training sentence names."""

__version__ = "0.1.0"
