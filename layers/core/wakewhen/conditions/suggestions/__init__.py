"""Helps a user find what to watch: suggested conditions, samples of what a condition found, and a page's outline."""
