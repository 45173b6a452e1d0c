"""This package reads play that other programs have logged as CSV or NPZ."""
