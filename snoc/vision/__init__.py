"""Encoders and detectors behind two small protocols, and the stores that they fill."""
