"""Each reader turns one kind of file or object into a table, and knows nothing of its meaning."""
