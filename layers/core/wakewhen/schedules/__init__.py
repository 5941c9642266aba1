"""When a watch is checked."""
