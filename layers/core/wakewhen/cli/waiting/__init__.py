"""The commands that wait for events, and what they do with each."""
