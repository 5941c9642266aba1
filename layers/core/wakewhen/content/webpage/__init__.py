"""How a reader takes an HTML page: what is hidden, which parts are content, and whether it is the page at all."""
