"""Every setting, defined once. Flags, TOML keys and the manual's tables derive from these."""
