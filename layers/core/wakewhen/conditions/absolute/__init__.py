"""Absolute conditions: those that say something about the content as it is now."""
