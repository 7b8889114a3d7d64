"""Divides the upload of a batch into samples. Each is then read as the upload of any other search."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from search_engine.errors import InputError
from search_engine.limits import MAX_BATCH_FILES, MAX_SAMPLES, SEVERAL_BATCHES
from search_engine.reading.archives import Unpacker
from search_engine.reading.gathering import SIDE_FILE, unpacked
from search_engine.reading.samples.folders import Folder, divide
from search_engine.reading.samples.queries import holds_queries, samples_of_queries
from search_engine.reading.samples.sample import Sample
from search_engine.reading.samples.table import samples_of_table
from search_engine.reading.uploads import Upload

MAX_PATH_LENGTH = 255


def split_samples(uploads: Sequence[Upload]) -> list[Sample]:
    """A sample that cannot be used comes with its `error`. Only a fault of the whole upload raises InputError."""
    size = sum(len(upload.content) for upload in uploads)
    files = unpacked(uploads, Unpacker(size, MAX_BATCH_FILES, SEVERAL_BATCHES))
    samples = list(islice(_samples(files), MAX_SAMPLES + 1))
    if len(samples) > MAX_SAMPLES:
        raise InputError(f"There are more than {MAX_SAMPLES:,} samples. {SEVERAL_BATCHES}")
    if not samples:
        raise InputError("The upload holds no samples.")
    return samples


def _samples(files: Mapping[str, bytes]) -> Iterator[Sample]:
    for label, content in divide(files):
        if isinstance(content, Folder):
            yield _of_files(label, content.uploads(label.rpartition("/")[2]))
        else:
            yield from _in_file(label, content)


def _in_file(label: str, content: bytes) -> Iterator[Sample]:
    name = label.rpartition("/")[2]
    try:
        if SIDE_FILE.search(name):
            raise InputError("By its name this is a note, not a spectrum. If it is a sample, rename it.")
        if holds_queries(name, content):
            yield from samples_of_queries(label, content)
        else:
            yield from samples_of_table(content) or [_of_files(label, [Upload(name, content)])]
    except InputError as error:
        yield Sample(label, error=str(error))


def _of_files(label: str, files: list[Upload]) -> Sample:
    if any(len(file.name) > MAX_PATH_LENGTH for file in files):
        return Sample(label, error=f"A file's path has more than {MAX_PATH_LENGTH} characters. Shorten its names.")
    return Sample(label, files=files)
