"""Ways to improve a fitted tree by letting it play: DAgger, CMA-ES and PPO."""
