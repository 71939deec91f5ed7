"""VCCA, VCCA-private and their bi- forms: the paper's four models."""
