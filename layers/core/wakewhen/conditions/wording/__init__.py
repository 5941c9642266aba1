"""Conditions and events in plain words. Nothing here loads a parser."""
