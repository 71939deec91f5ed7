"""The Lab: pairs of pictures in which a person chooses what is shared."""
