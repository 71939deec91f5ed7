"""Kernel CCA."""
