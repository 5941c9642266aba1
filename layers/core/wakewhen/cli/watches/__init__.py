"""The commands that start, show and change watches."""
