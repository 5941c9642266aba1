"""Signing in to wakewhen without handing over a key: OAuth grants, and console sessions."""
