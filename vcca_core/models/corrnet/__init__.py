"""The correlational network."""
