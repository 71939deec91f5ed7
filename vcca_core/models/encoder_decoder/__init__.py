"""The encoder-decoder from view 1 to view 2."""
