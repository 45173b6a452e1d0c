"""Trees that learn by gradient descent: soft decision trees, and adaptive neural trees."""
