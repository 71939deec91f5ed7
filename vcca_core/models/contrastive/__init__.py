"""The contrastive margin loss."""
