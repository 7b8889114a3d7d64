"""Reference libraries: loading them, keeping their index current, and searching them."""

from nmr.references.searching import LibraryCredit, enabled_libraries, search_references, warm_up

__all__ = ["LibraryCredit", "enabled_libraries", "search_references", "warm_up"]
