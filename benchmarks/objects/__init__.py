"""How well, and at what cost, snoc names objects that are taught by example or by name."""
