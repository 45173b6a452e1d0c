"""Proving that a tree keeps a rule, and changing a tree so that it does."""
