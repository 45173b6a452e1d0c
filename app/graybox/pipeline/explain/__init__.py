"""The verb `explain`, which searches for the smallest tree that plays as well as an agent."""
