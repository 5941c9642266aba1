"""From a page's bytes to readings."""
