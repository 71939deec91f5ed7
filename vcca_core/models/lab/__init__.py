"""VCCA-cross for the Lab, where nobody knows beforehand what the views share."""
