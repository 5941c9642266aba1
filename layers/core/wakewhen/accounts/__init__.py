"""Organisations, keys, policies, quotas, credentials, apps and the audit log."""
