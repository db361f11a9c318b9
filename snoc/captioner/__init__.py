"""A trained model as users load it."""
