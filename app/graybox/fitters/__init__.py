"""Ways to fit and improve a Tree."""
