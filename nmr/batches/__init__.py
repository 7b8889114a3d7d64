"""Batches: many samples in one upload. docs/searching.md describes them."""
