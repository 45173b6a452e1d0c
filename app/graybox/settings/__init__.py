"""The settings of the verbs. Flags, TOML keys and Python keywords derive from them."""
