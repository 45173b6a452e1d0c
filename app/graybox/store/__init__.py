"""Profiles, the registry of models, and their file formats."""
