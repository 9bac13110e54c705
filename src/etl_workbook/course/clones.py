"""What an update asks of git, where the learner's folder is a clone. git is never left to change a file."""

import os
import shutil
import subprocess
from pathlib import Path

from etl_workbook.errors import WorkbookError


def is_clone(root: Path) -> bool:
    return (root / ".git").exists() and bool(shutil.which("git")) and bool(_try(root, "rev-parse", "@{upstream}"))


def head(root: Path) -> str:
    return _git(root, "rev-parse", "HEAD")


def fetch(root: Path) -> str:
    """The remote's newest commit."""
    if _try(root, "rev-parse", "--verify", "--quiet", "MERGE_HEAD"):
        raise WorkbookError("git is in the middle of a merge here. Run `git merge --abort`, then update again.")
    _git(root, "fetch", "--quiet")
    return _git(root, "rev-parse", "@{upstream}")


def last_taken(root: Path) -> str:
    """The newest of the remote's commits that this clone has taken in."""
    return _git(root, "merge-base", "HEAD", "@{upstream}")


def export(root: Path, commit: str, folder: Path) -> Path:
    index = {"GIT_INDEX_FILE": f"{folder}.index"}
    _git(root, "read-tree", commit, **index)
    _git(root, "checkout-index", "--all", f"--prefix={folder.as_posix()}/", **index)
    return folder


def commit_after(root: Path, newest: str, scratch: Path) -> str:
    """Where the branch stands once it holds `newest`. A learner's own commits are kept, by a merge."""
    base = last_taken(root)
    if base in (newest, head(root)):
        return "" if base == newest else newest
    settings = {"GIT_INDEX_FILE": str(scratch / "merge.index"), "GIT_LITERAL_PATHSPECS": "1"}
    _git(root, "read-tree", newest, **settings)
    if own := _git(root, "diff", "--name-only", "--no-renames", "-z", base, "HEAD").strip("\0"):
        _git(root, "reset", "--quiet", "HEAD", "--", *own.split("\0"), **settings)
    author = _git(root, "log", "-1", "--format=%an%n%ae").split("\n")
    for role in ("AUTHOR", "COMMITTER"):
        settings |= {f"GIT_{role}_NAME": author[0], f"GIT_{role}_EMAIL": author[-1]}
    tree = _git(root, "write-tree", **settings)
    return _git(root, "commit-tree", tree, "-p", "HEAD", "-p", newest, "-m", "Update the course", **settings)


def merge_text(mine: Path, base: Path, theirs: Path) -> bytes | None:
    """Both sides' edits to a file, unless they clash."""
    merged = subprocess.run(["git", "merge-file", "--stdout", mine, base, theirs], capture_output=True)
    return None if merged.returncode else merged.stdout


def move_branch(root: Path, commit: str) -> None:
    _git(root, "reset", "--quiet", "--mixed", commit)


def _git(root: Path, *arguments: str, **settings: str) -> str:
    finished = subprocess.run(
        ["git", *arguments],
        cwd=root,
        env=os.environ | settings,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if finished.returncode:
        raise WorkbookError(f"`git {arguments[0]}` failed. Put right what it says, and try again.\n{finished.stderr}")
    return finished.stdout.strip()


def _try(root: Path, *arguments: str) -> str:
    try:
        return _git(root, *arguments)
    except WorkbookError:
        return ""
