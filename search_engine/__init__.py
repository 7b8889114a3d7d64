"""Identify a compound from its NMR data. Nothing is imported here, so that each caller pays only for what it uses."""

__version__ = "0.1.0"
