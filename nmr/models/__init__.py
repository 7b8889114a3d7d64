from nmr.models.references import Compound, Library, Spectrum
from nmr.models.searches import Result, Search, Upload

__all__ = ["Compound", "Library", "Result", "Search", "Spectrum", "Upload"]
