"""Measurements of models: scores, fidelity, audits, and the statistics of reports."""
