"""Every setting, defined once. Flags, TOML keys and Python keywords derive from these."""
