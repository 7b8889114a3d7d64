"""The smallest set of compounds that explains a spectrum. docs/mixtures.md describes the method."""
