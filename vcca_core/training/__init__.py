"""The training loop, its hardware and its recipes. Nothing here touches a file."""
