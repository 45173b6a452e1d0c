"""A whole study from one experiment file."""
