"""Browsing the compounds of the libraries, on pages and in the API."""
