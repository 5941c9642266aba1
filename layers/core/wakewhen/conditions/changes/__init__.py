"""Conditions that compare a value or a text with its baseline."""
