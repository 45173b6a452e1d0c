"""The `gray` command."""
