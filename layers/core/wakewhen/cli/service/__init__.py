"""The commands that run the local service, or relay to a service."""
