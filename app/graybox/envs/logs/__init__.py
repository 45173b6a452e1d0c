"""Logged play that has no environment to step."""
