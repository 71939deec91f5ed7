"""Deep matrix factorisation of images and tags."""
