"""Oracles, the black boxes that trees imitate: training, importing and running them."""
