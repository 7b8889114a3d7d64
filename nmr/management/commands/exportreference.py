import tempfile
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from nmr.models import Library
from nmr.preparing import migrate_home
from nmr.references.export import export_lines, gzipped
from search_engine.errors import InputError
from search_engine.printable import printable


class Command(BaseCommand):
    help = "Write a library, with its source and licence, to a file that loadreference reads back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("library", metavar="NAME")
        parser.add_argument("file", type=Path, help="JSON Lines; gzipped if the name ends in .gz")
        parser.add_argument("--force", action="store_true", help="replace the file if it exists")

    def handle(self, *args: Any, **options: Any) -> None:
        migrate_home()
        libraries = {library.name: library for library in Library.objects.all()}
        name, path = options["library"], options["file"]
        if name not in libraries:
            raise CommandError(printable(f"There is no library named “{name}”. Choose from: {', '.join(libraries)}."))
        if path.exists() and not (options["force"] and path.is_file()):
            raise CommandError(printable(f"{path} exists. Choose another name, or give --force to replace a file."))
        try:
            _write(libraries[name], path)
        except InputError as error:
            raise CommandError(printable(str(error))) from error
        except OSError as error:
            raise CommandError(printable(f"{path}: {error.strerror or error}.")) from error
        count = libraries[name].compounds.count()
        self.stdout.write(printable(f"{name}: {count:,} compound{'s' * (count != 1)} written to {path}."))


def _write(library: Library, path: Path) -> None:
    """Whole or not at all: half a file of JSON Lines would load without complaint."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft, lines = Path(folder) / "draft", export_lines(library)
        draft.touch(0o600 if library.private else 0o666)
        with draft.open("wb") as file:
            file.writelines(gzipped(lines) if path.suffix.lower() == ".gz" else lines)
        draft.replace(path)
