"""Order embeddings."""
