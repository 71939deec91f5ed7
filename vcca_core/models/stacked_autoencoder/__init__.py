"""The bimodal stacked autoencoder, pre-trained a layer at a time."""
