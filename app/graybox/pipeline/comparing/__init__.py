"""The parts of `compare` that find and describe where two models disagree."""
