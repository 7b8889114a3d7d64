from nmr.models.references import Compound, Library, Spectrum

__all__ = ["Compound", "Library", "Spectrum"]
