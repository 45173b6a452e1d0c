"""The fitters, which make a Tree from samples, and the methods that improve it by play."""
