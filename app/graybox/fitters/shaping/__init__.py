"""Holding a tree on named features to what the user allows, and making it shorter."""
