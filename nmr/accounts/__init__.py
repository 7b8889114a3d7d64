"""Signing in, history, API tokens and deleting a search."""
