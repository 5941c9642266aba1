"""The `new_items` condition."""
