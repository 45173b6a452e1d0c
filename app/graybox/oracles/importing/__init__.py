"""Reading agents that were trained elsewhere, without running any code from their files."""
