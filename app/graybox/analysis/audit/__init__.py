"""The audit, which tests whether a tree relies on what its maps show, and follows its oracle."""
