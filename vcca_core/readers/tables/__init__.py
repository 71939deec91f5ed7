"""A user's own two tables: reading each, and pairing their rows."""
