"""Pages built by JavaScript."""
