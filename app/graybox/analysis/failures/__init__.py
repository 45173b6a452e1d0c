"""Finding where a model fails: in its environment's `info`, its worst games and their leaves."""
