"""Adapters and wiring for AWS."""
