"""A study in tables and figures."""
