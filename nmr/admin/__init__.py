from nmr.admin.references import CompoundAdmin, LibraryAdmin, SpectrumAdmin

__all__ = ["CompoundAdmin", "LibraryAdmin", "SpectrumAdmin"]
