"""From a person's file to arrays."""
