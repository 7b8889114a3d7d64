"""Carries search IDs from web processes to worker processes. docs/architecture.md gives the protocol."""
