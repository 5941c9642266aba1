"""Adapters and wiring, for AWS and for one local process."""
