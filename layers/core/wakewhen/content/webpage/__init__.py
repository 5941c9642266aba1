"""Which parts of an HTML page are its content, and whether it is the page that was asked for."""
