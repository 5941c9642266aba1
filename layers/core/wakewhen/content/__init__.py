"""From a reply's bytes to text, elements and values."""
