"""The questions of a tree on objects, drawn once for pages, figures and videos alike."""
