"""k-means and the NMF family."""
