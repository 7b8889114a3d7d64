"""The memory cap of a worker process."""

import resource
import sys

from django.conf import settings


def cap_memory() -> None:
    """Make an allocation past the cap raise MemoryError, which fails that search alone.

    The cap is on data, not on address space: mapped index files and shared libraries do not count.
    """
    if sys.platform == "linux":  # elsewhere this limit does not cover large allocations
        cap, (_, hard) = settings.NMRSITE_MEMORY_MB * 2**20, resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (cap if hard == resource.RLIM_INFINITY else min(cap, hard), hard))
