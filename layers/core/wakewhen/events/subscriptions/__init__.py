"""Subscriptions to a person's inbox, as the MCP Events extension defines them: by poll, by stream and by webhook."""
