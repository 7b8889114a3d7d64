"""Batches: many samples in one upload. docs/batches.md describes them."""
