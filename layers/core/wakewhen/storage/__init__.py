"""The store's interface, and where each record lives in it."""
