"""Data that a stage makes: the demo's drawings, and COCO from its hosts."""
