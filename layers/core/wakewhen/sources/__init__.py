"""What a watch looks at."""
