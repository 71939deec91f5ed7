"""Two-view data: noisy MNIST and a photo of a digit. Nothing here imports torch."""
