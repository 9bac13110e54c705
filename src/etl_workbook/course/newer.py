"""Open what an update comes from: a folder, a zip, a clone's remote, or the installed package."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course import clones, delivery, version_1
from etl_workbook.course.catalog import Course
from etl_workbook.course.manifest import MANIFEST, read_manifest
from etl_workbook.course.state import FIRST_COURSE
from etl_workbook.errors import WorkbookError

LARGEST_ZIP_MB = 2000  # unpacked
MOST_FILES = 50_000


@dataclass
class Newer:
    course: Course
    files: dict[str, Path]
    before: dict[str, str]  # a digest of each file as the learner last got it
    base: Path | None = None  # from a clone's remote: those files themselves
    commit: str = ""


@contextmanager
def opened(source: Path | None, root: Path) -> Iterator[Newer]:
    with tempfile.TemporaryDirectory(prefix="workbook-update-") as name:
        scratch, before = Path(name).resolve(), delivery.read_record(root)
        if source is None and clones.is_clone(root):
            yield _from_remote(root, scratch)
            return
        folder = _default(root) if source is None else source if source.is_dir() else _unpacked(source, scratch / "zip")
        course = _course_in(folder.resolve(), source)
        files = delivery.course_files(course.root)
        if course.root == paths.CONTENT:  # as `workbook new` leaves these out
            files = {name: path for name, path in files.items() if name.startswith(delivery.IN_A_COPY)}
        if not before and clones.is_clone(root):
            before = delivery.digests(_tracked(clones.export(root, clones.last_taken(root), scratch / "base")))
        elif not (root / MANIFEST).exists():
            before = version_1.record_of(root)
        yield Newer(course, {} if course.root == root else files, before)


def _from_remote(root: Path, scratch: Path) -> Newer:
    newest = clones.fetch(root)
    course = _course_in(clones.export(root, newest, scratch / "newest"), Path("The remote"))
    base = clones.export(root, clones.last_taken(root), scratch / "base")
    commit = clones.commit_after(root, newest, scratch)
    return Newer(course, _tracked(course.root), delivery.digests(_tracked(base)), base, commit)


def _default(root: Path) -> Path:
    """A copy of the bundled course follows the installed package. Any other follows its own lessons."""
    is_a_copy = not (root / MANIFEST).exists() or read_manifest(root).id == FIRST_COURSE
    is_bundled = read_manifest(paths.CONTENT).id == FIRST_COURSE
    if is_a_copy and is_bundled and not (root / "src").exists():
        return paths.CONTENT
    if not (root / MANIFEST).exists():
        raise WorkbookError(
            "Say what to update from: a newer copy, hand-out or zip, as in `workbook update week-2.zip`."
        )
    return root


def _unpacked(path: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MOST_FILES or sum(member.file_size for member in members) > LARGEST_ZIP_MB * 1e6:
                raise WorkbookError(
                    f"{path} holds over {MOST_FILES:,} files or {LARGEST_ZIP_MB:,} MB. It is no course."
                )
            archive.extractall(folder)  # which keeps every name inside the folder
    except (zipfile.BadZipFile, RuntimeError, EOFError):
        raise WorkbookError(f"{path} is not a zip that can be opened. Download it again, or name a folder.") from None
    return folder


def _course_in(folder: Path, source: Path | None) -> Course:
    """Zipping and unzipping each tend to add a folder."""
    for pattern in (MANIFEST, f"*/{MANIFEST}", f"*/*/{MANIFEST}"):
        if len(found := list(folder.glob(pattern))) == 1:
            return Course(found[0].parent)
    raise WorkbookError(f"{source} does not hold one course. Name the folder or zip that has a {MANIFEST} in it.")


def _tracked(export: Path) -> dict[str, Path]:
    files = {path.relative_to(export).as_posix(): path for path in export.rglob("*") if path.is_file()}
    # Notebooks that have a lesson are made from it.
    made = {f"notebooks/{entry.notebook}" for entry in Course(export).entries} if MANIFEST in files else set()
    return {name: path for name, path in files.items() if name not in made and not path.is_symlink()}
