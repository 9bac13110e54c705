"""Bring a newer copy of a course into a learner's folder, keeping all of their work."""

from dataclasses import replace
from pathlib import Path

import nbformat

from etl_workbook.course import backups, changes, clones, delivery, version_1
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.editions import as_bytes, learner_edition
from etl_workbook.course.manifest import MANIFEST
from etl_workbook.course.manifest_editing import with_lessons
from etl_workbook.course.merging import merge
from etl_workbook.course.newer import Newer, opened
from etl_workbook.course.source import read_text
from etl_workbook.course.state import FIRST_COURSE
from etl_workbook.errors import WorkbookError

RELOAD = "If one of these is open in JupyterLab, choose File > Reload Notebook from Disk, and restart its kernel."


def update(root: Path, source: Path | None) -> list[str]:
    """Say what was done."""
    with backups.alone_in(root), opened(source, root) as newer:
        plan = _Plan(root, newer)
        plan.take_files()
        plan.take_manifest()
        plan.take_notebooks()
        if not (plan.change.files or plan.change.commit):
            return [*plan.report, "Everything is up to date."]
        plan.take_record()
        backup = backups.back_up(plan.change, newer.course.manifest.id, "update")
        changes.apply(plan.change)
    lines = plan.report + [plan.change.others] * bool(plan.change.others)
    lines += [RELOAD] * any(line.startswith("updated") for line in lines)
    if {"uv.lock", "pyproject.toml"} & plan.change.files.keys():
        lines.append("The libraries have changed. Run the first command in README.md again.")
    return [*lines, f"To undo this, run `workbook restore {backup.name}`."]


class _Plan:
    def __init__(self, root: Path, newer: Newer) -> None:
        self.root, self.newer = root, newer
        self.change = changes.Change(root, commit=newer.commit)
        self.report: list[str] = []
        self.local = Course(root) if (root / MANIFEST).exists() else None
        self.entries = {entry.slug: entry for entry in self.local.entries} if self.local else {}
        self._require_same_course()

    def _require_same_course(self) -> None:
        ours, theirs = self.local.manifest.id if self.local else FIRST_COURSE, self.newer.course.manifest
        if ours != theirs.id:
            raise WorkbookError(f"That is another course, {theirs.title}. Keep it in a folder of its own.")
        for entry in self.newer.course.entries:
            if (here := self.entries.get(entry.slug)) and here.course_id != entry.course_id:
                raise WorkbookError(
                    f"{here.name} here and {entry.name} there are different lessons with one number, so nothing was "
                    "changed. Keep the two courses in separate folders, or give one of the lessons another number."
                )

    def take_files(self) -> None:
        files, before = self.newer.files, self.newer.before
        for name in sorted(files.keys() - {MANIFEST}):
            self._take(name, files[name])
        for name in sorted(filter(self._is_withdrawn, before)):
            content = self.change.read(name)
            if content is not None and before.get(name) == delivery.digest(content):
                self.change.put(name, None)

    def _take(self, name: str, path: Path) -> None:
        mine, theirs, given = self.change.read(name), path.read_bytes(), self.newer.before.get(name)
        is_edited = mine is not None and delivery.digest(mine) not in (given, delivery.digest(theirs))
        if not is_edited:
            self.change.put(name, theirs)
        elif not self.newer.before:  # as in a repository that was downloaded as a zip
            self.change.put(name, theirs)
            self.report.append(f"replaced {name}. If you had changed it, yours is in the backup.")
        elif given != delivery.digest(theirs):
            base = self.newer.base and self.newer.base / name
            if base and base.exists() and (both := clones.merge_text(self.root / name, base, path)) is not None:
                self.change.put(name, both)
            else:
                self.change.put(f"{name}.new", theirs)
                self.report.append(f"kept    {name}, which you have changed. The newer one is beside it, as .new.")

    def _is_withdrawn(self, name: str) -> bool:
        """A hand-out holds only some lessons, so its silence about the others means nothing."""
        files = self.newer.files
        if not files or name in files or name.startswith("notebooks/"):
            return False
        whole = [f"lessons/{entry.name}/" for entry in self.newer.course.entries]
        whole += ["src/"] * ("src/etl_workbook/__init__.py" in files)
        return bool(self.newer.base) or name.startswith(tuple(whole))

    def take_manifest(self) -> None:
        """The newer one, with the lessons that only this folder has."""
        if MANIFEST not in self.newer.files:
            return
        theirs = {entry.slug for entry in self.newer.course.entries}
        gone = [entry.slug for entry in self.entries.values() if self._will_hold(entry, "lesson.py") is None]
        self.entries = {slug: entry for slug, entry in self.entries.items() if slug in theirs or slug not in gone}
        mine, text = self.change.read(MANIFEST), read_text(self.newer.files[MANIFEST])
        is_edited = mine is not None and delivery.digest(mine) != self.newer.before.get(MANIFEST)
        only_here = [entry for entry in self.entries.values() if entry.slug not in theirs]
        if is_edited and delivery.digest(text.encode()) == self.newer.before.get(MANIFEST):
            return
        if self.local and only_here:
            parts = [replace(entry.part, lessons=[entry.listing]) for entry in only_here]
            text = with_lessons(text, parts, self.local.manifest.cures)
        self.change.put(MANIFEST, text.encode())

    def _will_hold(self, entry: Entry, file: str) -> bytes | None:
        name = f"lessons/{entry.name}/{file}"
        return self.change.files[name] if name in self.change.files else self.change.read(name)

    def take_notebooks(self) -> None:
        for entry in (self.entries | {entry.slug: entry for entry in self.newer.course.entries}).values():
            name, renamed = f"notebooks/{entry.notebook}", self.entries.get(entry.slug, entry)
            saved = self.change.read(name) or self.change.read(f"notebooks/{renamed.notebook}")
            edition = learner_edition(entry.with_source(self._will_hold(entry, "lesson.py")))
            if saved is None:
                self.change.put(name, as_bytes(edition))
                self.report.append(f"added   {name}")
            else:
                self._merge(name, saved, entry, edition)

    def _merge(self, name: str, saved: bytes, entry: Entry, edition: nbformat.NotebookNode) -> None:
        try:
            mine = nbformat.reader.reads(saved.decode("utf-8-sig"))
            as_saved = as_bytes(mine)
            version_1.give_present_ids(mine, entry)
            merged = merge(mine, edition)
            content = as_bytes(merged.notebook)
        except (ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError):
            cure = f"Repair it, or run `workbook reset {entry.slug}`."
            self.report.append(f"kept    {name}, which cannot be read as a notebook. {cure}")
            return
        if content != as_saved or not (self.root / name).exists():
            self.change.put(name, content)
            notes = ' In it, read each note headed "Changed by an update".' if merged.notes else ""
            if brought := merged.cells_brought:
                self.report.append(f"updated {name}, with {brought} new or corrected cell{'s' * (brought > 1)}.{notes}")

    def take_record(self) -> None:
        if self.newer.files and not self.newer.base:  # a clone's record is its history
            kept = {name: digest for name, digest in self.newer.before.items() if not self._is_withdrawn(name)}
            self.change.put(delivery.RECORD, delivery.record_text(kept | delivery.digests(self.newer.files)))
