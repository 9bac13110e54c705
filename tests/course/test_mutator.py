"""The damage that is done to an answer, and what is left alone."""

import ast

import psycopg2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.publishing.mutants.making import mutants_of


def changes(code, given=()):
    return [mutant.after for mutant in mutants_of(code, given)]


@pytest.mark.parametrize(
    ("code", "damaged"),
    [
        ("x = a <= b", "x = a < b"),
        ("x = (a)//(b)", "x = (a)/(b)"),
        ("x = a not in b", "x = a in b"),
        ("x = 'Łódź' + b", "x = 'Łódź' - b"),
        ("x = a and (b or c)", "x = (b or c)"),
        ("x = range(1, 5)", "x = range(1, 6)"),
        ("x += 1", "x = 1"),
        ("response.raise_for_status()", "pass"),
        ("x = f(a, index=False, b=c)", "x = f(a, b=c)"),
        ("x = round(a, 2)", "x = round(a, )"),
        ("x = min(a, 60)", "x = a"),
        ("x = a.dropna().sum()", "x = a.sum()"),
        ("x = a.str.strip()", "x = a"),
        ("x = engine.begin()", "x = engine.connect()"),
        ("x = a.merge(b, how='left')", 'x = a.merge(b, how="inner")'),
        ("x = '45 6 * * 1-5'", "x = '45 6 * * 1-6'"),
        ("while True:\n    f()", "for _ in range(100):"),
        ("while more:\n    f()", "for _ in range(100): if not (more): break"),
        ("for n in range(1000):\n    f()", "for n in (n for n, _ in zip(range(1000), range(100))):"),
        ("def f(rows):\n    return [g(row) for row in rows]", "return [g(row) for row in list(rows)[:5]]"),
        ("ignored = '''\n# Secrets\n.env\n'''", ""),
        ("%%writefile job.py\nx = a > b", "x = a >= b"),
        ("q = 'SELECT a FROM t WHERE a IS DISTINCT FROM b'", "q = 'SELECT a FROM t WHERE a <> b'"),
        ("q = f'SELECT a FROM {t} ORDER BY a DESC'", "q = f'SELECT a FROM {t} ORDER BY a '"),
        ("q = ('SELECT a FROM t '\n  'LIMIT 5')", "'LIMIT 6')"),
        ("%%sql q\nSELECT a FROM t LEFT JOIN u USING (a)", "SELECT a FROM t JOIN u USING (a)"),
        ("%%sql q\nSELECT a FROM t WHERE a AND b LIMIT 1", "SELECT a FROM t LIMIT 1"),
        ("%%sql q\nSELECT a FROM t WHERE a AND b LIMIT 1", "SELECT a FROM t WHERE b LIMIT 1"),
        ("%%sql q\nSELECT floor(a), coalesce(b, c)", "SELECT round(a), coalesce(b, c)"),
        ("%%sql q\nSELECT floor(a), coalesce(b, c)", "SELECT floor(a), b"),
        (
            "%%sql q\nINSERT INTO t TABLE u ON CONFLICT (a)\nDO UPDATE SET b = EXCLUDED.b",
            "DO UPDATE SET b = EXCLUDED.b WHERE t.b <> EXCLUDED.b",
        ),
    ],
)
def test_damage(code, damaged):
    assert damaged in changes(code)


@pytest.mark.parametrize(
    "code",
    [
        'def f(a: list[2] = None) -> list[1]:\n    """SELECT 1 + 2"""',
        "print('left', 1 + 2)",
        "x = 'Choose 1 or 2, where you like.'",
        "%%sql q\nSELECT 'a < 1' FROM t -- WHERE a < 1",
        "%%writefile notes.md\nSome words, 1 + 2",
    ],
)
def test_what_is_left_alone(code):
    assert changes(code) == []


def test_a_message_keeps_its_words_and_given_lines_stay():
    assert changes("raise ValueError(f'{a + 1} is over', 5)") == ["pass"]
    assert changes("x = a + b\ny = a * b", given=[0]) == ["y = a + b"]


def test_sql_mutants_are_sql(database_url):
    query = """%%sql q
        WITH t(a, b) AS (VALUES (1, 2), (3, NULL))
        SELECT DISTINCT ON (t.a) t.a, count(u.b) FILTER (WHERE u.b > 0 OR u.a = 1), coalesce(max(u.b + 1), 0),
               rank() OVER (PARTITION BY t.a, t.b ORDER BY t.b DESC NULLS LAST)
        FROM t LEFT JOIN t AS u ON u.a = t.a AND u.b IS NOT DISTINCT FROM t.b
        WHERE t.a BETWEEN 1 AND 5 AND t.a NOT IN (7, 8)
        GROUP BY t.a, t.b HAVING count(*) >= 1 ORDER BY t.a, 2 LIMIT 3"""
    mutants, unreadable = mutants_of(query), []
    connection = psycopg2.connect(database_url)
    connection.autocommit = True
    for mutant in mutants:
        try:
            connection.cursor().execute(mutant.code.partition("\n")[2])
        except psycopg2.Error as error:
            unreadable += [mutant.after] * isinstance(error, psycopg2.errors.SyntaxError)
    connection.close()
    assert len(mutants) > 30
    assert unreadable == []


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "0", "7", "2.5", "True", "'é'", "'left'", "'SELECT 1 WHERE a < 2'", "f'{a + 1}'"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("({} + {})", "({}<{})", "({} and  # why not\n {})", "(not {} is not {})", "min({}, {})", "[{}, {}]"),
                *("f({}, key={})", "({}).fillna({})", "{{'k': {}, **{}}}", "[a for a in {} if {}]", "(-{} // {})"),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)
FORMS = ["x = {}", "f({})", "while {}:\n    break", "if {}:\n    x += 1", "def g(a):\n    return {}"]
PROGRAMS = st.lists(st.builds(str.format, st.sampled_from(FORMS), EXPRESSIONS), min_size=1, max_size=3).map("\n".join)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@given(PROGRAMS)
def test_mutants_compile_differ_and_keep_their_names_through_other_edits(code):
    mutants = mutants_of(code)
    trees = {ast.dump(ast.parse(one)) for one in [code, *(mutant.code for mutant in mutants)]}
    assert len(trees) == len(mutants) + 1
    for mutant in mutants:
        compile(mutant.code, "mutant", "exec")
    names = {mutant.name for mutant in mutants}
    assert len(names) == len(mutants)
    assert names <= {mutant.name for mutant in mutants_of(f"other = 1 + 2\n\n{code}\nlast = 3")}
