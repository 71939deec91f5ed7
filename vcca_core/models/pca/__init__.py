"""View 1 as it is, and its PCA."""
