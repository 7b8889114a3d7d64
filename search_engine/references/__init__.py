"""Readers of reference files: nmrshiftdb2's SD format and JSON Lines. Start at `files.read_records`."""
