"""Checking a watch, and judging a post to a channel."""
