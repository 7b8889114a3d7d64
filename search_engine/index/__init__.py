from search_engine.index.build import build_segment
from search_engine.index.segment import FORMAT, Libraries, Segment
from search_engine.index.storage import DamagedIndexError

__all__ = ["FORMAT", "DamagedIndexError", "Libraries", "Segment", "build_segment"]
