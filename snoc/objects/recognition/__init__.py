"""Telling a user's own objects apart, in the image-text model's embedding."""
