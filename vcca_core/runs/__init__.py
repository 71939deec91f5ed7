"""Run folders: writing, reading, listing, and training into one in the background."""
