"""Figures and pictures: arrays in, something to show out."""
