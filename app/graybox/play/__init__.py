"""Policies, episodes, and the one loop that plays them."""
