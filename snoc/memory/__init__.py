"""The key-value object memory, class prototypes and proxy visual words (SNOC, section 3.2)."""
