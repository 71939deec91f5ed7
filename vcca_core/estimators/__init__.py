"""The public classes: they check the input, then call models, training and runs."""
