"""A run as a picture, a table or words, for pages, commands and notebooks alike."""
