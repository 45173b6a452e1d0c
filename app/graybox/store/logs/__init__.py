"""Logged play from other programs, as CSV or NPZ."""
