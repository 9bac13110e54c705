"""Tell whose each file is. Two files are one student's only on evidence: otherwise they stay apart, or we refuse."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from etl_workbook.course.catalog import Course, Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.grading.downloads import is_zip
from etl_workbook.grading.file_names import PlatformName, plain_name, platform_name, telling_words

Lessons = Mapping[PurePosixPath, Entry | None]  # each file, and the lesson that it holds


@dataclass(frozen=True)
class Owner:
    name: str
    place: PurePosixPath  # the file, folder or zip that has the name
    platform: PlatformName | None = None


def owners(
    course: Course, files: Lessons, folders: str | None = None, is_enrolled: Callable[[Owner], bool] = lambda _: False
) -> dict[PurePosixPath, Owner]:
    """`folders` is the teacher's word on whether the top folders are "students" or "groups" of them."""
    return _Class(course, files, is_enrolled).owners(folders)


class _Class:
    def __init__(self, course: Course, files: Lessons, is_enrolled: Callable[[Owner], bool]) -> None:
        self.course, self.files, self.is_enrolled = course, files, is_enrolled
        self.children: dict[PurePosixPath, set[PurePosixPath]] = defaultdict(set)
        self.notebooks: dict[PurePosixPath, list[PurePosixPath]] = defaultdict(list)  # at or below each place
        for file, lesson in files.items():
            for place in (file, *file.parents[:-1]):
                self.children[place.parent].add(place)
                self.notebooks[place] += [file] if lesson else []
        names = [name for place in self.notebooks if (name := platform_name(place.name))]
        self.platform_names = {name.name or name.id for name in names}

    def owners(self, folders: str | None) -> dict[PurePosixPath, Owner]:
        found = self._told_apart([self._owner(place) for place in self._students_in(PurePosixPath(), folders)])
        by_place = {owner.place: owner for owner in found}
        return {file: next(by_place[up] for up in (file, *file.parents) if up in by_place) for file in self.files}

    def _students_in(self, parent: PurePosixPath, folders: str | None) -> list[PurePosixPath]:
        places = sorted(self.children[parent])
        with_work = [place for place in places if self.notebooks[place]]
        unsure = [place for place in with_work if place not in self.files and not self._is_a_student(place)]
        if len(with_work) == 1:  # perhaps a layer that zipping added
            groups = [place for place in unsure if self._is_a_wrapper(place, folders)]
        else:
            groups, folders = self._groups(unsure, folders), None
        return [one for place in places for one in (self._students_in(place, folders) if place in groups else [place])]

    def _is_a_student(self, place: PurePosixPath) -> bool:
        return bool(platform_name(place.name)) or self.is_enrolled(self._owner(place))

    def _is_a_wrapper(self, folder: PurePosixPath, folders: str | None) -> bool:
        inside = self._names_inside(folder)
        if self._students_inside(folder):
            return True
        if folders:
            has_only_folders = all(place not in self.files for place in self.children[folder] if self.notebooks[place])
            return len(inside) > 1 and (folders == "groups" or has_only_folders)
        if len(inside) > 1 and not self._has_rivals(folder):
            raise self._unclear(folder)
        return len(inside) > 1

    def _groups(self, unsure: list[PurePosixPath], folders: str | None) -> list[PurePosixPath]:
        """Those that hold several students, as sections do."""
        if folders:
            return unsure if folders == "groups" else []
        inside = {folder: self._students_inside(folder) for folder in unsure}
        certain = (
            [folder for folder in unsure if inside[folder]] if any(map(self._is_evidence, inside.values())) else []
        )
        likely = [folder for folder in unsure if folder not in certain and self._has_rivals(folder)]
        # Students' folders repeat the same names inside, and sections do not.
        names = Counter(name for folder in likely for name in self._names_inside(folder))
        if likely and (len(certain + likely) < len(unsure) or len(likely) < 2 or len(names) <= names.total() * 0.7):
            raise self._unclear(likely[0])
        return certain + likely

    def _students_inside(self, folder: PurePosixPath) -> list[Owner]:
        """What a platform or the roster has named."""
        places = {place for file in self.notebooks[folder] for place in (file, *file.parents)}
        return [self._owner(place) for place in places if folder in place.parents and self._is_a_student(place)]

    def _is_evidence(self, inside: list[Owner]) -> bool:
        """One name like Canvas's is not: a student may well call a file `hw_1_2026_final`."""
        surely = [
            one for one in inside if not one.platform or one.platform.platform != "Canvas" or self.is_enrolled(one)
        ]
        return bool(surely) or len({one.platform.name for one in inside if one.platform}) > 1

    def _name_within(self, folder: PurePosixPath, file: PurePosixPath) -> frozenset[str]:
        words = [telling_words(self.course, part) for part in file.relative_to(folder).parts]
        lesson = self.files[file]
        number = {lesson.number} if lesson and file.stem.startswith(lesson.number) else set()
        return frozenset().union(*words) - telling_words(self.course, folder.name) - number

    def _names_inside(self, folder: PurePosixPath) -> set[frozenset[str]]:
        return {name for file in self.notebooks[folder] if (name := self._name_within(folder, file))}

    def _has_rivals(self, folder: PurePosixPath) -> bool:
        """Whether it holds one lesson under two names that could be two people's."""
        named = {(self.files[file], self._name_within(folder, file)) for file in self.notebooks[folder]}
        return _has_repeats([lesson for lesson, name in named if name])

    def _unclear(self, folder: PurePosixPath) -> WorkbookError:
        examples = {self._name_within(folder, file): file for file in self.notebooks[folder]}
        first, second, *_ = (str(file) for name, file in examples.items() if name)
        return WorkbookError(
            f"It is not clear whether {str(folder)!r} is one student or several: it holds {first!r} and {second!r}. "
            "Add `--folders students` if each folder is one student's, or `--folders groups` if each holds several "
            "students. A --roster also settles it."
        )

    def _owner(self, place: PurePosixPath) -> Owner:
        if named := platform_name(place.name):
            return Owner(named.student, place, named)
        is_folder = place not in self.files and not is_zip(place.name)
        return Owner(place.name if is_folder else plain_name(self.course, place.stem), place)

    def _told_apart(self, found: list[Owner]) -> list[Owner]:
        """Undo each merge that rests only on a likeness of names."""
        namesakes = defaultdict(list)
        for owner in found:
            namesakes[owner.name].append(owner)
        found = [
            owner if is_one else Owner(plain_name(self.course, owner.place.stem), owner.place)
            for group in namesakes.values()
            for is_one in [self._are_one_on_a_platform(group)]
            for owner in group
        ]
        homes = Counter(name for name, _ in {(owner.name, owner.place.parent) for owner in found})
        # Blackboard starts each name with the assignment's title. Both that and a user name may hold underscores.
        start = os.path.commonprefix([owner.name for owner in found if owner.platform and owner.platform.time])
        for position, owner in enumerate(found):
            if owner.platform and owner.platform.time:
                found[position] = replace(owner, name=owner.name[start.rfind("_") + 1 :])
            elif homes[owner.name] > 1 and not owner.platform:  # an Ann in each of two sections
                found[position] = replace(owner, name=(owner.place.parent / owner.name).as_posix())
        return found

    def _are_one_on_a_platform(self, group: list[Owner]) -> bool:
        """`cs_101_2026_ann` and `cs_101_2026_bob` look like two files of Canvas's student 101."""
        files = [(owner.platform, self.files[owner.place]) for owner in group if owner.place in self.files]
        named = [(name, lesson) for name, lesson in files if name and lesson]
        if len(named) < 2 or self.is_enrolled(group[0]):
            return True
        is_a_class = len(self.platform_names) > 1
        if is_a_class and named[0][0].platform != "Canvas":  # the others' names do not come about by chance
            return True
        # Canvas adds -1 to a file that is handed in again.
        words = [telling_words(self.course, re.sub(r"-\d\d?(?=\.\w+$)", "", name.rest)) for name, _ in named]
        agree, one_lesson_twice = len(set(words)) == 1, _has_repeats([lesson for _, lesson in named])
        if agree and not one_lesson_twice:
            return True
        # Canvas gives each of a student's files a number and a name of its own.
        starts = [owner.place.name.removesuffix(owner.platform.rest) for owner in group if owner.platform]
        could_be_canvas = not _has_repeats(starts) and not _has_repeats([name.rest for name, _ in named])
        return is_a_class and could_be_canvas and (agree or not one_lesson_twice)


def _has_repeats(values: list[str] | list[Entry] | list[Entry | None]) -> bool:
    return len(set(values)) < len(values)
