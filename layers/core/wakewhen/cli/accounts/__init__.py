"""The commands for signing in, keys, policies, credentials and organisations."""
