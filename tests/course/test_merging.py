"""However both sides edit, an update loses none of the learner's text and brings all of the author's."""

import copy
import itertools

import nbformat
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from etl_workbook.course import catalog
from etl_workbook.course.editions import learner_edition
from etl_workbook.course.merging import merge
from etl_workbook.course.source import SourceCell, write_cells

ENTRY = catalog.current().entries[0]
PARAMETERS = SourceCell("code", 'database = ""\nsize = 2', tags=["parameters"])


def exercise(name, signature=""):
    body = "    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
    return SourceCell("code", f"def {name}({signature}):\n{body}", exercise=name)


def prose(text):
    return SourceCell("markdown", text)


def edition(cells):
    return learner_edition(ENTRY.with_source(write_cells(cells).encode()))


def texts(notebook):
    return [cell.source for cell in notebook.cells]


FIRST = [
    prose("# A title"),
    PARAMETERS,
    prose("Some words about the first step."),
    SourceCell("code", "x = 1"),
    exercise("one"),
    SourceCell("code", "x = 1"),
    prose("Some words about the second step."),
    exercise("two"),
    SourceCell("code", "# A spare cell."),
]
EDITS = st.tuples(st.sampled_from(["add", "change", "delete", "move", "copy", "rename"]), *[st.integers(0, 30)] * 2)


def as_author(cells, edits, count):
    cells = list(cells)
    for edit, one, other in edits:
        place, word = one % len(cells), f"author{next(count)}"
        cell = cells[place]
        if edit == "add":
            cells.insert(place, [prose(word), SourceCell("code", word), exercise(word)][other % 3])
        elif edit == "change" and cell.exercise:
            cells[place] = exercise(cell.exercise, word)
        elif edit == "change":
            cells[place] = SourceCell(cell.kind, f"{cell.text}\n{word} = 1", tags=cell.tags)
        elif edit == "move":
            cells.insert(other % len(cells), cells.pop(place))
        elif edit == "rename" and cell.exercise:
            cells[place] = exercise(word)
        elif edit == "copy" and not (cell.exercise or cell.tags):
            cells.insert(other % len(cells), cell)
        elif edit == "delete" and not cell.tags:
            del cells[place]
    return cells


def as_learner(notebook, edits, count):
    cells = notebook.cells
    for edit, one, other in edits:
        place, word = one % len(cells), f"learner{next(count)}"
        if edit == "add":
            cells.insert(place, [new_code_cell, new_markdown_cell][other % 2](word))
        elif edit == "change":
            cells[place].source = [word, f"{cells[place].source}\n{word}"][other % 2]
        elif edit == "move":
            cells.insert(other % len(cells), cells.pop(place))
        elif edit == "copy":
            cells.insert(other % len(cells), copy.deepcopy(cells[place]))
            cells[other % (len(cells) - 1)].update(id=new_code_cell().id, source=word)
        elif edit == "rename":  # as an editor does that keeps no ids
            cells[place].id = new_code_cell().id
        elif len(cells) > 1:
            del cells[place]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.lists(EDITS, max_size=6), st.lists(EDITS, max_size=6)), min_size=1, max_size=3))
def test_random_edits_on_both_sides(weeks):
    source, notebook, count = FIRST, edition(FIRST), itertools.count()
    for by_learner, by_author in weeks:
        as_learner(notebook, by_learner, count)
        own = [text for text in texts(notebook) if "learner" in text]
        source = as_author(source, by_author, count)
        new = edition(source)

        before, notebook = notebook, merge(notebook, new).notebook

        nbformat.validate(notebook)
        assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)
        for text in own:
            assert sum(kept.startswith(text) for kept in texts(notebook)) >= own.count(text)
        given = {cell.id: cell.source for cell in notebook.cells if cell.id in {one.id for one in new.cells}}
        assert list(given) == [cell.id for cell in new.cells]
        for cell in new.cells:
            assert given[cell.id] == cell.source or any(given[cell.id].startswith(text) for text in texts(before))
        assert merge(notebook, new).notebook == notebook


def test_an_untouched_notebook_becomes_the_new_edition():
    new = edition([prose("# Another title"), *FIRST[1:3], prose("New."), exercise("one", "n"), *FIRST[6:]])
    assert merge(edition(FIRST), new).notebook == new


def test_a_cell_keeps_its_id_when_cells_are_added_above_it():
    assert [cell.id for cell in edition([prose("New."), *FIRST]).cells[1:]] == [
        cell.id for cell in edition(FIRST).cells
    ]


def test_a_note_stays_under_the_paragraph_that_was_corrected_and_an_answer_keeps_its_output():
    mine = edition(FIRST)
    mine.cells.insert(3, new_markdown_cell("My note."))
    mine.cells[5].update(source="def one():\n    return 7", outputs=[new_output("stream", text="7")])
    mine.cells[1].source = mine.cells[1].source.replace("2", "9")
    parameters = SourceCell("code", f"{PARAMETERS.text}\nspeed = 3  # new", tags=["parameters"])
    merged = merge(mine, edition([FIRST[0], parameters, prose("Better words about the first step."), *FIRST[3:]]))
    assert texts(merged.notebook)[1:6] == [
        'database = "lesson_00"\nsize = 9\nspeed = 3  # new',
        "Better words about the first step.",
        "My note.",
        "x = 1",
        "def one():\n    return 7",
    ]
    assert merged.notebook.cells[5].outputs[0].text == "7" and merged.notes == 0


def test_where_both_changed_a_cell_the_learner_sees_both():
    mine = edition(FIRST)
    mine.cells[2].source += " Mine."
    mine.cells[4].source = "def one():\n    return 7"
    new = [*FIRST[:2], prose("Better words about the first step."), FIRST[3], exercise("one", "n"), *FIRST[5:]]
    merged = merge(mine, edition(new))
    own, note, corrected, _, answer, start = texts(merged.notebook)[2:8]
    assert own.endswith("Mine.") and "Changed by an update" in note and corrected.startswith("Better")
    assert answer.endswith("return 7") and "def one(n):" in start and merged.notes == 2
