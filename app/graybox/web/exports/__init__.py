"""Figures, videos and pages that show a tree at play."""
