from nmr.admin.references import CompoundAdmin, LibraryAdmin, SpectrumAdmin
from nmr.admin.tokens import TokenAdmin

__all__ = ["CompoundAdmin", "LibraryAdmin", "SpectrumAdmin", "TokenAdmin"]
