"""The samples that every fitter learns from."""
