"""The verb `import`, for agents, logged play and labelled images."""
