"""Where nmrshiftdb2 lives, and the notice that must go with its data."""

NAME = "nmrshiftdb2"
ID_TAG = "nmrshiftdb2 ID"
URL = "https://sourceforge.net/projects/nmrshiftdb2/files/data/nmrshiftdb2withsignals.sd/download"
RECORD_URL = "https://nmrshiftdb.nmr.uni-koeln.de/molecule/"
SOURCE = "nmrshiftdb2 (www.nmrshiftdb.org)"
LICENCE = (
    "Contains information from nmrshiftdb2 (www.nmrshiftdb.org), which is made available here under the nmrshiftdb2 "
    "Database License (https://nmrshiftdb.nmr.uni-koeln.de/nmrshiftdbhtml/nmrshiftdb2datalicense.txt)."
)
