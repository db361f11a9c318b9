"""Words, the names of objects, and English inflection."""
