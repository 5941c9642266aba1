"""The public JSON, and the vocabulary that all parts share: errors, limits, settings and times."""
