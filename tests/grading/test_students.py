"""Whose file it is, in folders and zips. No kernel runs here."""

import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.course import catalog
from etl_workbook.errors import WorkbookError
from etl_workbook.grading import downloads
from etl_workbook.grading.submissions import find_submissions

COURSE = catalog.current()
ONE, TWO = "01_extract_from_an_api.ipynb", "02_transform_with_pandas.ipynb"


def notebook(name):
    lesson = "lesson_02" if TWO in name or "pandas" in name else "lesson_01"
    return json.dumps({"cells": [], "metadata": {"workbook": {"lesson": lesson}}})


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def students(folder, names, **options):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(notebook(name) if name.endswith("ipynb") else "", encoding="utf-8")
    return {one.file: one.student for one in find_submissions(COURSE, folder, **options)}


CLASSES = {
    "every platform": {
        "ann/notebooks/01.ipynb": "ann",
        "leeann_4021_88123_01_extract_from_an_api-1.ipynb": "leeann_4021",
        "leeann_LATE_4022_88124_mine.ipynb": "leeann_4022",
        "Bo Li_311_assignsubmission_file_01.ipynb": "Bo Li_311",
        "Bo Li_312_assignsubmission_file/01.ipynb": "Bo Li_312",
        "Week_1_j_smith_attempt_2026-03-02-09-15-00_a_b.ipynb": "j_smith",
        "Week_1_a_smith_attempt_2026-03-02-09-16-00_a_b.ipynb": "a_smith",
        f"cy_{ONE}": "cy",
        "dee.ipynb": "dee",
    },
    "Canvas": {
        "leeann_4021_88123_apis.ipynb": "leeann_4021",
        "leeann_4021_88124_pandas.ipynb": "leeann_4021",
        "libo_17_88125_work.ipynb": "libo_17",
        "libo_17_88126_work-1.ipynb": "libo_17",
    },
    "anonymous": {"anon_aB3xZ_881_work.ipynb": "anon_aB3xZ", "LATE_anon_40123_882_work.ipynb": "anon_40123"},
    "like Canvas, in folders": {"ann/hw_1_2026_final.ipynb": "ann", "bob/lab_1_2026_draft.ipynb": "bob"},
    "copies": {"ann.ipynb": "ann", "ann (1).ipynb": "ann", "ann-Copy1.ipynb": "ann", "ann2.ipynb": "ann2"},
    "versions": {"ann/old.ipynb": "ann", "ann/ann v2.ipynb": "ann", f"bob/{ONE}": "bob", "bob/tests.ipynb": "bob"},
    "a folder each": {f"ann/{ONE}": "ann", f"ann/{TWO}": "ann", f"1002/{ONE}": "1002"},
    "sections": {"a/ann.ipynb": "ann", "a/bob.ipynb": "bob", f"b/cy/{ONE}": "cy", f"b/dee/{ONE}": "dee"},
    "namesakes": {"a/ann.ipynb": "a/ann", "a/bob.ipynb": "bob", "b/ann.ipynb": "b/ann", "b/cy.ipynb": "cy"},
    "sections of Canvas": {
        "a/leeann_4021_881_x.ipynb": "leeann_4021",
        "a/ngjo_4023_883_pandas.ipynb": "ngjo_4023",
        "b/libo_4022_882_x.ipynb": "libo_4022",
    },
}


@pytest.mark.parametrize("layers", ["", "download/", "week 1/week 1/"])
@pytest.mark.parametrize("layout", CLASSES)
def test_the_class_is_found_under_any_layers(tmp_path, layout, layers):
    expected = {layers + name: student for name, student in CLASSES[layout].items()}
    clutter = ["ann/.ipynb_checkpoints/01.ipynb", "__MACOSX/x", "Week_1_a_smith_attempt_2026-03-02-09-16-00.txt"]
    clutter.append("ann/my-backups/lesson_01_20270105_100000/01.ipynb")
    found = students(tmp_path, [*expected, *clutter])
    assert {name: student.removeprefix(layers) for name, student in found.items()} == expected


@pytest.mark.parametrize(
    "names",
    [
        ["cs_101_2026_ann.ipynb", "cs_101_2026_bob.ipynb"],
        ["cs_101_2026_ann.ipynb", "cs_101_2026_bob_pandas.ipynb", "leeann_4021_88123_work.ipynb"],
        ["cs_101_1001_ann.ipynb", "cs_101_1002_bob.ipynb", "ds_200_1003_cy.ipynb"],
        [f"cs_101_1001_{ONE}", f"cs_101_1002_{ONE}", f"ds_200_1003_{ONE}"],
        ["hw_1_attempt_2026-03-02-09-15-00_ann.ipynb", "hw_1_attempt_2026-03-02-09-15-00_bob.ipynb"],
        ["hw_1_assignsubmission_ann.ipynb", "hw_1_assignsubmission_bob.ipynb"],
        [ONE, ONE.replace(".", " (1)."), "work.ipynb", "work (1).ipynb"],
        ["hw_1_2026_final.ipynb", "hw_1_2026_draft.ipynb", "leeann_4021_88123_work.ipynb"],
        ["class/1.ipynb", "class/2.ipynb", "class/student 3.ipynb"],
    ],
)
def test_names_that_only_look_alike_are_not_merged(tmp_path, names):
    assert len(set(students(tmp_path, names).values())) == len(names)


@given(
    st.lists(st.sampled_from(["ann", "bob", "Zoë", "1001", "1002", "j_ng"]), min_size=2, unique=True),
    st.sampled_from(["{}.ipynb", "cs_101_2026_{}.ipynb", "cs_101_{}_hw.ipynb", "{}/" + ONE, "{}/work/a.ipynb"]),
    st.lists(st.sampled_from(["", "all/", "all/a/", "all/b/", "late/"]), min_size=6, max_size=6),
)
def test_two_people_with_one_lesson_are_apart_or_refused(tmp_path_factory, people, scheme, places):
    names = [place + scheme.format(person) for person, place in zip(people, places, strict=False)]
    try:
        found = students(tmp_path_factory.mktemp("class"), names)
    except WorkbookError as error:
        assert "--folders" in str(error)
    else:
        assert len(set(found.values())) == len(people)


def test_an_unclear_folder_is_refused_until_the_teacher_says(tmp_path):
    names = ["all/a/ann.ipynb", "all/a/bob.ipynb", "all/b/cy.ipynb"]
    with pytest.raises(WorkbookError, match="whether 'all/a' is one student or several"):
        students(tmp_path, names)
    assert list(students(tmp_path, names, folders="groups").values()) == ["ann", "bob", "cy"]
    assert list(students(tmp_path, names, folders="students").values()) == ["a", "a", "b"]


def test_one_students_folder_stays_one_and_its_solutions_are_not_theirs(tmp_path):
    names = [f"ann/notebooks/{ONE}", f"ann/notebooks/{TWO}", f"ann/solutions/{ONE}"]
    assert students(tmp_path, names) == dict.fromkeys(names[:2], "ann")


def test_zips_inside_a_zip_and_a_bad_one_costs_only_its_student(tmp_path):
    inner = {
        "leeann_4021_881_work.zip": zipped({f"week-1\\notebooks\\{ONE}": notebook(ONE)}),
        "libo_4022_882_work.zip": zipped({f"../{ONE}": notebook(ONE)}),
        "ngjo_4023_883_work.zip": b"PK",
        "ozcy_4024_884_work.zip": zipped({"a.zip": zipped({"b.zip": zipped({ONE: notebook(ONE)})})}),
    }
    (tmp_path / "submissions.zip").write_bytes(zipped(inner))
    assert {one.student: one.problem for one in find_submissions(COURSE, tmp_path / "submissions.zip")} == {
        "leeann_4021": "",
        "libo_4022": f"a zip with a path that leaves it ('../{ONE}')",
        "ngjo_4023": "a zip that cannot be opened",
        "ozcy_4024": "a zip inside 3 others",
    }


@pytest.mark.parametrize(
    "files, message",
    [
        *[({name: ""}, "a path that leaves it") for name in ["../a", "/etc/a", "a/../../b", "..\\a", "C:\\a"]],
        ({"a.ipynb": "0" * 2_000_000}, "past the limit"),
        ({"a/" * 5000 + "b.ipynb": ""}, "past the limit"),
        (dict.fromkeys("abcd", ""), "past the limit"),
    ],
)
def test_an_unfit_download_is_refused(tmp_path, monkeypatch, files, message):
    monkeypatch.setattr(downloads, "LARGEST_DOWNLOAD_MB", 1)
    monkeypatch.setattr(downloads, "MOST_FILES", 3)
    (tmp_path / "all.zip").write_bytes(zipped(files))
    with pytest.raises(WorkbookError, match=message):
        find_submissions(COURSE, tmp_path / "all.zip")
