"""A watch's definition and state, and the use cases that start, check and change it."""
