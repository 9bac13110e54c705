"""List the files of a download: a folder or a zip, with any zips inside it. Nothing is unpacked by its own name."""

import functools
import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from etl_workbook.errors import WorkbookError

LARGEST_FILE_MB = 100
LARGEST_DOWNLOAD_MB = 5000  # unpacked, with the zips inside it
MOST_FILES = 200_000
DEEPEST_ZIP = 3
DEEPEST_FOLDER = 50  # within one zip
RECORD = ".record"  # in each folder of marks, which may lie among the submissions
CLUTTER = {"__MACOSX", "__pycache__", "my-backups", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError, ValueError)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # within the download, where a zip counts as a folder
    content: bytes = b""
    problem: str = ""


@dataclass(frozen=True)
class Listed:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


class UnfitZip(Exception):
    """Says what the zip is, as in "a zip that cannot be opened"."""


def files_in(place: Path) -> Iterator[File]:
    """One at a time, so that only one is in memory."""
    reader = _Reader()
    if place.is_dir():
        yield from reader.files(_in_folder(place), depth=0)
    elif is_zip(place.name):
        try:
            with place.open("rb") as stream:
                yield from reader.files(reader.in_zip(stream, PurePosixPath()), depth=1)
        except UnfitZip as error:
            raise WorkbookError(f"{place} is {error}. Download it again, or give a folder of the notebooks.") from None
    else:
        yield from reader.files([_on_disk(place.resolve(), PurePosixPath(place.name))], depth=0)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


class _Reader:
    """Counts across all the zips, since a small one can hold many large ones."""

    def __init__(self) -> None:
        self.count = self.size = 0

    def files(self, listing: list[Listed], depth: int) -> Iterator[File]:
        for listed in _without_clutter(listing):
            try:
                if is_zip(listed.path.name):
                    yield from self._inner_zip(listed, depth + 1)
                elif listed.size > LARGEST_FILE_MB * 1e6:
                    yield File(listed.path, problem=f"larger than {LARGEST_FILE_MB} MB")
                else:
                    with listed.open() as stream:
                        yield File(listed.path, stream.read(listed.size))
            except UnfitZip as error:  # one student's zip does not stop the class
                yield File(listed.path, problem=str(error))
            except DAMAGED:
                yield File(listed.path, problem="cannot be opened")

    def _inner_zip(self, listed: Listed, depth: int) -> Iterator[File]:
        if depth > DEEPEST_ZIP:
            raise UnfitZip(f"a zip inside {DEEPEST_ZIP} others")
        with listed.open() as stream, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)  # a zip is read from its end, which is slow inside another
            inside = _without_clutter(self.in_zip(copy, listed.path))
            if not inside:
                raise UnfitZip("an empty zip")
            yield from self.files(inside, depth)

    def in_zip(self, stream: IO[bytes], folder: PurePosixPath) -> list[Listed]:
        try:
            archive = _opened(stream)
        except DAMAGED:
            raise UnfitZip("a zip that cannot be opened") from None
        members = archive.infolist()
        count, size = self.count + len(members), self.size + sum(member.file_size for member in members)
        if count > MOST_FILES or size > LARGEST_DOWNLOAD_MB * 1e6:
            raise UnfitZip(f"a zip past the limit of {MOST_FILES:,} files or {LARGEST_DOWNLOAD_MB:,} MB in all")
        listing = []
        for member in members:
            name = member.filename.replace("\\", "/")
            if re.match(r"/.|[A-Za-z]:", name) or ".." in name.split("/"):
                raise UnfitZip(f"a zip with a path that leaves it ({name[:100]!r})")
            if name.count("/") > DEEPEST_FOLDER:
                raise UnfitZip(f"a zip past the limit of {DEEPEST_FOLDER} folders inside each other")
            if PurePosixPath(name).name and not name.endswith("/"):
                listing.append(Listed(folder / name, member.file_size, functools.partial(archive.open, member)))
        self.count, self.size = count, size
        return listing


def _opened(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream, metadata_encoding="utf-8")  # which macOS writes without saying so
    except UnicodeDecodeError:
        return zipfile.ZipFile(stream)


def _in_folder(root: Path) -> list[Listed]:
    listing = []
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not (_is_clutter(name) or Path(parent, name, RECORD).is_dir())]
        paths = [Path(parent, name) for name in names]
        listing += [_on_disk(path, PurePosixPath(path.relative_to(root).as_posix())) for path in paths]
        if len(listing) > MOST_FILES:
            raise WorkbookError(f"{root} holds over {MOST_FILES:,} files. Give the folder of one assignment.")
    return listing


def _on_disk(path: Path, name: PurePosixPath) -> Listed:
    def open_plain_file() -> IO[bytes]:
        # A link in an unpacked archive could lead to another student's file.
        if path.is_symlink() or not path.is_file():
            raise OSError(f"{path} is no plain file")
        return path.open("rb")

    return Listed(name, path.lstat().st_size, open_plain_file)


def _without_clutter(listing: list[Listed]) -> list[Listed]:
    """In a whole copy of the course, solutions/ is the teacher's work, and only notebooks can be the student's."""
    folders = {folder for listed in listing for folder in listed.path.parents}
    copies = {
        folder.parent for folder in folders if folder.name == "notebooks" and folder.with_name("lessons") in folders
    }
    solved = {folder.with_name("solutions") for folder in folders if folder.name == "notebooks"}

    def is_work(path: PurePosixPath) -> bool:
        could_be = path.suffix in (".ipynb", ".zip") or copies.isdisjoint(path.parents)
        return could_be and solved.isdisjoint(path.parents) and not any(map(_is_clutter, path.parts))

    return sorted((listed for listed in listing if is_work(listed.path)), key=lambda listed: listed.path)


def _is_clutter(name: str) -> bool:
    is_blackboards_receipt = re.search(r"_attempt_\d{4}(-\d\d){5}\.txt$", name)
    return name.startswith(".") or name in CLUTTER or bool(is_blackboards_receipt)
