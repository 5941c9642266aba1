"""JSON values, and paths into them."""
