"""Running a whole study from one experiment file."""
