"""A zip or a folder of a person's pictures. Nothing is unpacked to the disk."""
