"""Files as spectrometers write them: Bruker, Varian and Spinsolve folders, and JEOL's .jdf."""

from search_engine.reading.vendors.digital_filter import bruker_group_delay
from search_engine.reading.vendors.folders import read_vendor_folders
from search_engine.reading.vendors.jeol import read_jeol

__all__ = ["bruker_group_delay", "read_jeol", "read_vendor_folders"]
