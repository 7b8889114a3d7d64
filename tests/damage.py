"""Ways to harm an index file."""

import os


def zero_the_arrays(path):
    with path.open("r+b") as file:
        start = file.seek(8 + int.from_bytes(file.read(8), "little"))
        file.write(bytes(path.stat().st_size - start - 4))


def damage_silently(path):
    """As a failing disk would, with no trace of a write."""
    before = path.stat()
    zero_the_arrays(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
