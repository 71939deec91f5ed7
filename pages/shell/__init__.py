"""What surrounds every page: frame, navigation, access, the chosen run and caches."""
