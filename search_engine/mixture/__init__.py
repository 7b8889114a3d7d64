"""The smallest set of compounds that explains a spectrum. docs/score.md describes the method."""
