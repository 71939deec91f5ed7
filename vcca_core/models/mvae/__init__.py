"""The multi-view autoencoder."""
