"""Greedy, beam and constrained search, and the sentences that they spell."""
