"""What to make of latents: arrays in, arrays out."""
