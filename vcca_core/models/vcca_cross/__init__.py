"""VCCA-cross, our variant of VCCA-private for images."""
