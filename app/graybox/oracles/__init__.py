"""Black boxes: training Stable-Baselines3 agents, and running them."""
