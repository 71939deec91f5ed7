"""Linear and probabilistic CCA."""
