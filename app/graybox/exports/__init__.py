"""This package exports code, figures, videos and pages that show a tree without Graybox."""
