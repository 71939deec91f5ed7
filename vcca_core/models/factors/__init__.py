"""Shared and private factors of two tables: linear first, and bent where that predicts better."""
