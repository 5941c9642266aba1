"""Where events are pushed: webhooks and chat services."""
