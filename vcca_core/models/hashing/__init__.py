"""Deep cross-modal hashing."""
