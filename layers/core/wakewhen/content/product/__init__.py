"""A product page's price and stock."""
