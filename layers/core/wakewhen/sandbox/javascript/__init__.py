"""The JavaScript runtime of monitors."""
