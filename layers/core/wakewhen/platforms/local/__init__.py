"""Adapters and wiring for one local process."""
