"""Serving requests from API Gateway."""
