"""Conditions: content and baselines in, readings out, and whether they fire."""
