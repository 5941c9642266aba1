"""The product's nouns: watches, readings, events, errors and limits."""
