"""Changes of text that are not news: relative dates, text that varies by itself, and all but the main content."""
