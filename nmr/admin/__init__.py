from nmr.admin.imports import ImportAdmin
from nmr.admin.references import CompoundAdmin, LibraryAdmin, SpectrumAdmin
from nmr.admin.tokens import TokenAdmin

__all__ = ["CompoundAdmin", "ImportAdmin", "LibraryAdmin", "SpectrumAdmin", "TokenAdmin"]
