import shutil

import nbformat
import pytest

from etl_workbook import paths
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Course
from etl_workbook.course.editions import learner_edition, solved_edition
from etl_workbook.course.merging import is_as_given
from etl_workbook.publishing.handout import hand_out
from etl_workbook.publishing.sittings import minutes_of_sittings
from etl_workbook.publishing.soundness import require_sound

STYLE = paths.CONTENT / "docs/images/diagram-style.svg"


def with_cells(checkout, text, figures=("steps.svg",)):
    checkout.source.with_name("figures").mkdir(exist_ok=True)
    for name in figures:
        shutil.copyfile(STYLE, checkout.source.with_name("figures") / name)
    with checkout.source.open("a", encoding="utf-8") as source:
        source.write(f"\n{text}\n")
    return Course(checkout.root).entries[0]


@pytest.mark.parametrize("name", ["98_tiny", "projects/98_tiny"])
def test_both_editions_link_to_the_figure_from_their_own_folder(checkout, name):
    with_cells(checkout, '# %% [markdown]\n# `![a](figures/no.svg)` ![Two [or three] steps](./figures/steps.svg "Hi")')
    shutil.copytree(checkout.source.parent, checkout.root / "lessons/projects/98_tiny")
    manifest = checkout.root / "course.toml"
    manifest.write_text(manifest.read_text(encoding="utf-8").replace("98_tiny", name), encoding="utf-8")
    entry = Course(checkout.root).entries[0]
    link = "../" * (name.count("/") + 1) + f"lessons/{name}/figures/steps.svg"
    for edition in (learner_edition(entry), solved_edition(entry)):
        assert edition.cells[-1].source == f'`![a](figures/no.svg)` ![Two [or three] steps]({link} "Hi")'
        assert is_as_given(edition.cells[-1])
    assert ((checkout.root / "notebooks" / entry.notebook).parent / link).resolve().is_file()


@pytest.mark.parametrize(
    ("link", "drawing", "problem"),
    [
        ("![Steps](figures/stairs.svg)", None, "There is no figures/stairs.svg"),
        ("![Steps](figures/Steps.svg)", None, "There is no figures/Steps.svg"),
        ("![Steps](figures/two steps.svg)", None, "Name the file with letters"),
        ("![ ](figures/steps.svg)", None, "has no alt text"),
        ("![Steps](figures/steps.svg)", "<svg><text>A</text></svg>", "Start it with <svg xmlns"),
        ("![Steps](figures/steps.svg)", "<svg><text>A & B</text></svg>", "line 1, column 14"),
    ],
)
def test_a_figure_that_would_not_show_is_named_with_its_line(checkout, link, drawing, problem):
    entry = with_cells(checkout, f"# %% [markdown]\n# Look:\n#\n# {link}")
    if drawing:
        (entry.folder / "figures/steps.svg").write_text(drawing, encoding="utf-8")
    last_line = len(checkout.source.read_text(encoding="utf-8").splitlines())
    with pytest.raises(MistakeInFile, match=f"line {last_line}: .*{problem}"):
        require_sound(entry)


def test_a_hand_out_holds_its_figures_and_an_update_brings_new_ones(checkout, workbook, tmp_path):
    cells = "# %% [markdown]\n# ![Steps](figures/steps.svg)\n\n"
    cells += '# %% [markdown] tags=["not-in-handout"]\n# ![The cause](figures/cause.svg)'
    hand_out(tmp_path / "old", Course(checkout.root).entries)
    hand_out(tmp_path / "new", [with_cells(checkout, cells, ["steps.svg", "cause.svg"])])
    assert workbook("update", tmp_path / "new", cwd=tmp_path / "old").returncode == 0
    for folder in (tmp_path / "new", tmp_path / "old"):
        notebook = nbformat.read(folder / "notebooks/98_tiny.ipynb", as_version=4)
        assert notebook.cells[-1].source == "![Steps](../lessons/98_tiny/figures/steps.svg)"
        assert [path.name for path in folder.glob("lessons/98_tiny/figures/*")] == ["steps.svg"]


def test_minutes_are_split_at_each_sitting_and_leave_out_extras(checkout):
    (first,) = minutes_of_sittings(Course(checkout.root).entries[0])
    solution = f"### BEGIN SOLUTION\ntotal = {' + '.join(['1'] * 123)}\n### END SOLUTION"
    cells = [
        '# %%\nresume_lesson("98")',  # 0.35 minutes
        f"# %% [markdown]\n# {'word ' * 7000}\n# ![{'alt ' * 500}](figures/steps.svg)",  # 71
        f'# %% exercise="total"\n{solution}',  # 11.4
        f'# %% [markdown] tags=["extras"]\n# {"word " * 900}',
        "# %%\n" + "print(1)\n" * 100,
    ]
    assert minutes_of_sittings(with_cells(checkout, "\n\n".join(cells))) == [first, 83]
    said = checkout.workbook("build", "--times").stdout
    assert said == f"98_tiny: {first} + 83 minutes, which is over 75 in one sitting\n"
