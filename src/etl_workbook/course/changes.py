"""Change many files of a learner's folder as one step.

The new files are first written aside. One rename then decides the matter: before it nothing has changed, and
after it the change is completed, by the next command if this one is killed.
"""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from etl_workbook.course import clones
from etl_workbook.course.delivery import OURS, digest
from etl_workbook.files import write_whole


@dataclass
class Change:
    root: Path
    files: dict[str, bytes | None] = field(default_factory=dict)  # None removes the file
    commit: str = ""  # in a clone, where its branch then stands
    seen: dict[str, str | None] = field(default_factory=dict)  # each file as it was when the change was planned

    def read(self, name: str) -> bytes | None:
        content = _read(self.root / name)
        self.seen[name] = _digest(content)
        return content

    @property
    def others(self) -> str:
        """A line on the files that change and are not notebooks."""
        names = [name for name in self.files if not name.startswith(("notebooks/", OURS))]
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        return f"changed {', '.join(names[:3])}{more}" if names else ""

    def put(self, name: str, content: bytes | None) -> None:
        if name not in self.seen:
            self.read(name)
        if self.seen[name] != _digest(content):
            self.files[name] = content


def apply(change: Change) -> None:
    draft = change.root / OURS / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    steps = []
    for number, (name, content) in enumerate(change.files.items()):
        if content is not None:
            write_whole(draft / str(number), content)
            if (change.root / name).exists():
                shutil.copymode(change.root / name, draft / str(number))
        steps.append({"name": name, "was": change.seen[name], "draft": None if content is None else str(number)})
    write_whole(draft / "plan.json", json.dumps({"steps": steps, "commit": change.commit}))
    try:
        draft.rename(draft.with_name("decided"))
        complete(change.root)
    finally:
        complete(change.root)  # after Ctrl-C


def complete(root: Path) -> None:
    """Carry out a change that was decided, if there is one. Every step can be repeated."""
    decided = root / OURS / "decided"
    if not decided.is_dir():
        return
    plan = json.loads(_read(decided / "plan.json") or '{"steps": [], "commit": ""}')
    # A file that was saved again meanwhile is left as it is. The next update takes it in.
    for step in [step for step in plan["steps"] if _digest(_read(root / step["name"])) == step["was"]]:
        path = root / step["name"]
        if step["draft"] is None:
            path.unlink(missing_ok=True)
            _remove_empty_folders(path.parent, root)
        elif (decided / step["draft"]).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            (decided / step["draft"]).replace(path)
    if plan["commit"]:
        clones.move_branch(root, plan["commit"])
    shutil.rmtree(decided, ignore_errors=True)


def _remove_empty_folders(folder: Path, root: Path) -> None:
    while folder != root and folder.is_dir() and {path.name for path in folder.iterdir()} <= {"__pycache__"}:
        shutil.rmtree(folder)
        folder = folder.parent


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _digest(content: bytes | None) -> str | None:
    return None if content is None else digest(content)
