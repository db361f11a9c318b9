"""F1 of naming objects, the COCO caption metrics, and their intervals."""
