"""Listing, showing, editing and ending watches."""
