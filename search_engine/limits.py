"""How much one search may bring."""

MAX_UPLOAD_BYTES = 250_000_000
MAX_UNPACKED_BYTES = 750_000_000
MAX_FILES = 5_000

# One batch has the same limits, but its archives may hold more files.
MAX_SAMPLES = 2_000
MAX_BATCH_FILES = 100_000

ONE_SAMPLE = "Give only the experiments of one sample."
SEVERAL_BATCHES = "Send it as several batches."
