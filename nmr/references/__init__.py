"""Reference libraries: loading them, keeping their index current, and searching them."""

from nmr.references.searching import LibraryCredit, enabled_libraries, search_references, warm_up
from nmr.references.starter import load_starter_once

__all__ = ["LibraryCredit", "enabled_libraries", "load_starter_once", "search_references", "warm_up"]
