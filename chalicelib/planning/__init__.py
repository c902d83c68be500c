"""Which profiles are read today."""
