"""What a learner's cells do, in a real kernel."""

import contextlib
import re
import threading
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

RIGHT = "def double(number):\n    return number * 2"


class Kernel:
    def __init__(self, copy):
        self.copy = copy
        environment = copy.environment | {"JPY_SESSION_NAME": str(copy.notebook)}
        self.manager, self.client = start_new_kernel(cwd=copy.notebook.parent, env=environment)

    def run(self, *cells):
        """All that they show, as text."""
        shown = []

        def note(message):
            content = message["content"]
            lines = [content["data"]["text/plain"]] if "data" in content else content.get("traceback", [])
            shown.extend([content.get("text", ""), *(f"{line}\n" for line in lines)])

        for cell in cells:
            self.client.execute_interactive(cell, output_hook=note, timeout=90, stop_on_error=False)
        return re.sub(r"\x1b\[[\d;]*m", "", "".join(shown)).strip("\n")

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def started(shared_copy):
    with contextlib.closing(Kernel(shared_copy)) as kernel:
        yield kernel


@pytest.fixture
def kernel(started):
    """After a run of the blank notebook."""
    blank = started.copy.notebook.read_bytes()
    shown = started.run(*started.copy.code())
    assert "Error" not in shown and "Sitting 2 is ready" in shown
    yield started
    started.copy.notebook.write_bytes(blank)


def test_sql_is_sent_as_written_and_shown_as_postgresql_spells_it(kernel):
    query = "SELECT price, '5% :x %s {a} $b' AS odd, NULL AS nothing, true AS yes FROM fruit WHERE name LIKE 'a%'"
    assert kernel.run(f"%%sql kept --into frame\n{query}\n").split("\n") == [
        "price  odd              nothing  yes",
        " 0.50  5% :x %s {a} $b  NULL     true",
        "(1 row)",
    ]
    assert kernel.run("print(kept, frame.price[0] + 1, frame.yes.dtype)") == f"{query} 1.5 bool"
    assert kernel.run("%%sql\nSELECT generate_series(1, 5000)").endswith("(The first 20 of 5,000 rows)")
    assert "cost=" in kernel.run("%%sql\nEXPLAIN TABLE fruit")
    assert kernel.run("%%sql --into none\nTABLE fruit LIMIT 0", "print(*none)").endswith("(0 rows)\nname price")
    assert kernel.run("%%sql later --no-run\nDROP TABLE fruit", "print(later)") == "DROP TABLE fruit"


def test_an_sql_error_points_at_its_place_and_undoes_the_cell(kernel):
    failing = "DELETE FROM fruit;\nSELECT 'é', nmae FROM fruit"
    place = "column \"nmae\" does not exist\nLINE 3: SELECT 'é', nmae FROM fruit\n                    ^\nHINT"
    assert kernel.run(f"%%sql\n{failing}").startswith(f"SqlError: {place}")
    assert kernel.run(f"%%sql --expect-error\n{failing}").startswith(f"This failed, as it was meant to.\n{place}")
    assert "no COMMIT" in kernel.run("%%sql\nBEGIN; DELETE FROM fruit")
    assert "The SQL starts on the next line" in kernel.run("%%sql SELECT *\nFROM fruit")
    assert "(2 rows)" in kernel.run("%%sql\nTABLE fruit")


def test_a_result_that_would_fill_the_memory_is_stopped(kernel):
    assert "over 500 MB" in kernel.run("%%sql\nSELECT repeat('x', 1000000) FROM generate_series(1, 3000)")


def test_an_interrupt_stops_the_statement_in_postgresql(kernel):
    threading.Timer(1, kernel.manager.interrupt_kernel).start()
    assert "You interrupted" in kernel.run("%%sql\nSELECT pg_sleep(60)")
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    assert "(0 rows)" in kernel.run(f"%%sql\n{sleeping}")


def test_an_sql_answer_may_be_a_cell_or_a_string(kernel):
    check, query = 'lesson.check("cheap")', "SELECT name FROM fruit WHERE price < 1"
    assert kernel.run(check).startswith("Not tried. Write your SQL")
    assert "Right." in kernel.run(f"%%sql cheap\n-- your SQL here\n{query}", check)
    assert "Right." in kernel.run(f"cheap = {query!r}", check)


def test_tables_shows_keys_and_counts(kernel):
    kernel.run('%%sql\nCREATE SCHEMA shop; CREATE TABLE shop."<b>" (id int UNIQUE, fruit text REFERENCES fruit)')
    assert kernel.run("lesson.tables()").split("\n") == [
        "fruit (2 rows)",
        "  name  text  primary key",
        "  price  numeric  not null",
        "shop.<b> (0 rows)",
        "  id  integer  unique",
        "  fruit  text  → fruit",
    ]
    assert "price" not in kernel.run('lesson.tables("shop")')
    kernel.run("%%sql\nDROP SCHEMA shop CASCADE")


def test_a_run_from_the_top_keeps_a_file_that_was_edited(kernel):
    copy, file = kernel.copy, kernel.copy.files / "greet.py"
    file.write_text("print('hello from the editor')\n", encoding="utf-8")
    assert "Your `greet.py` is kept" in kernel.run(*copy.code())  # over the blank
    assert "editor" in file.read_text(encoding="utf-8")

    assert "greet.py.edited-1.txt" in kernel.run(copy.write("greet.py", "%%writefile greet.py\nprint('hello, cell')"))
    assert "editor" in (copy.files / "greet.py.edited-1.txt").read_text(encoding="utf-8")
    assert "cell" in file.read_text(encoding="utf-8")

    file.write_text("print('hello again')\n", encoding="utf-8")
    assert "is kept" in kernel.run(*copy.code())  # over a stale answer
    (copy.files / ".written.json").write_bytes(b"\0\0")
    assert "is kept" in kernel.run(*copy.code())  # and with no record of what was written
    assert "again" in file.read_text(encoding="utf-8")
    file.unlink()


def test_a_check_says_why_it_found_no_answer(kernel):
    check, write = 'lesson.check("double")', kernel.copy.write
    assert "Replace the `...`" in kernel.run(check)
    write("double", "def double(number):\n    return 2 * number")
    assert "have not run it" in kernel.run(check)
    assert "stopped with an error" in kernel.run(write("double", "def double(number)\n    return 2"), check)
    assert "you wrote `twice`" in kernel.run(write("double", "def twice(number):\n    return 2 * number"), check)
    assert "you wrote `Cheap`" in kernel.run("Cheap = 'SELECT 1'", 'lesson.check("cheap")', "del Cheap, twice")
    assert kernel.run(write("double", RIGHT), check) == "Right. `double` passes its check."
    write("double", RIGHT + " + 1")
    assert "the answer that you last ran" in kernel.run(check)


@pytest.mark.parametrize(
    ("forget", "wait", "named", "cure"),
    [
        (
            "mine = engine.connect(); mine.exec_driver_sql('SELECT * FROM fruit')",
            "import pandas; pandas.DataFrame({'a': [1]}).to_sql('fruit', engine, if_exists='replace')",
            "The connection `mine`",
            "mine.close()",
        ),
        (
            "import psycopg2; _raw = psycopg2.connect(lesson.database_url); _raw.cursor().execute('TABLE fruit')",
            "%%sql\nTRUNCATE fruit",
            "since it ran `TABLE fruit`",
            "lesson.close_connections()",
        ),
    ],
    ids=["named", "unnamed"],
)
def test_a_forgotten_connection_is_named_and_the_cure_works(kernel, forget, wait, named, cure):
    kernel.run(forget)
    shown = kernel.run(wait)
    assert shown.startswith("WorkbookError: A statement was waiting") and named in shown and f"`{cure}`" in shown
    assert "Error" not in kernel.run(cure, wait)


def test_an_answer_that_waits_for_its_own_lock_is_told_so(kernel):
    shown = kernel.run(
        "import dataclasses\n"
        "check = lambda trial, answer: trial.call(answer, trial.engine)\n"
        "lesson.exercises['double'] = dataclasses.replace(lesson.exercises['double'], check=check)\n"
        "def double(engine):\n"
        "    with engine.begin() as first:\n"
        "        first.exec_driver_sql('CREATE TABLE schools ()')\n"
        "    with engine.begin() as first, engine.begin() as second:\n"
        "        first.exec_driver_sql('TRUNCATE schools')\n"
        "        second.exec_driver_sql('TABLE schools')\n"
        "lesson.check('double')"
    )
    assert "Not yet." in shown and "Your answer has a second connection open" in shown and "TRUNCATE" in shown


def test_other_errors_keep_their_traceback(kernel):
    assert re.search(r"Traceback.*1 / 0.*ZeroDivisionError", kernel.run("1 / 0"), re.DOTALL)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named(kernel):
    assert re.fullmatch("WorkbookError: The disk that .* is full.*", kernel.run("Path('/dev/full').write_text('x')"))
    full = "DO $$ BEGIN RAISE disk_full; END $$"
    for cell in (f"%%sql\n{full}", f"with engine.begin() as connection: connection.exec_driver_sql('{full}')"):
        assert "Error: The disk of the PostgreSQL server is full" in kernel.run(cell)


@pytest.mark.parametrize("database", ["lesson_01", ""])
def test_variables_outlive_a_second_run_of_the_set_up_cell(kernel, database):
    parameters, set_up, *rest = kernel.copy.code()
    kernel.run(parameters, f"database = {database!r}", set_up, *rest[:2], set_up)
    use = "print(requests.get(url).status_code, sqlalchemy.inspect(engine).get_table_names(), *Path().glob('n*'))"
    assert kernel.run(use) == "200 ['fruit'] notes.txt"


def test_a_second_sitting_in_a_new_kernel_has_the_variables_and_leaves_tables_and_files(copy):
    copy.write("double", RIGHT)
    *_, mark, second_sitting = copy.code()
    with contextlib.closing(Kernel(copy)) as first:
        assert first.run(mark) == "Sitting 2 is ready. Go on with the next cell."  # with no first sitting at all
        first.run("%%sql\nINSERT INTO fruit VALUES ('mine', 9)", "Path('notes.txt').write_text('mine')")
        # The kernel is killed while it catches up.
        copy.write("cheap", "import os; os.kill(os.getpid(), 9)")
        first.client.execute(f"del url\n{mark}")
        first.manager.provisioner.process.wait(60)
    copy.write("cheap", "1 / 0")
    with contextlib.closing(Kernel(copy)) as second:
        assert "`1 / 0` failed. ZeroDivisionError" in second.run(mark)
        assert second.run(second_sitting).startswith("Second sitting: 8 200\nfruit (3 rows)")
        own_engine = "with engine.connect() as c: logging.warning(c.exec_driver_sql('TABLE fruit').rowcount)"
        assert second.run(own_engine) == "3"
    assert (copy.files / "notes.txt").read_text(encoding="utf-8") == "mine"
