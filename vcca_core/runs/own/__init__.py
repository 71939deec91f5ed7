"""Runs on a user's own tables: planning, fitting, scoring and reading them."""
