"""The browser that runs a page's scripts. It has no network: its caller answers every request."""
