"""Code, figures, videos and pages that show a tree without Graybox."""
