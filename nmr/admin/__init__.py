from nmr.admin.imports import ImportAdmin
from nmr.admin.people import GroupsAdmin, PeopleAdmin
from nmr.admin.references import CompoundAdmin, LibraryAdmin, SpectrumAdmin
from nmr.admin.tokens import TokenAdmin

__all__ = ["CompoundAdmin", "GroupsAdmin", "ImportAdmin", "LibraryAdmin", "PeopleAdmin", "SpectrumAdmin", "TokenAdmin"]
