"""Deep CCA, and DCCAE, which also reconstructs."""
