from urllib.parse import quote

from hypothesis import example, given
from hypothesis import strategies as st

from etl_workbook.course import catalog
from etl_workbook.course.workspace import database_name


@given(st.sets(st.text("abAB._-é", min_size=1, max_size=40), min_size=2, max_size=6))
@example({"ana.lee", "ana_lee", "Ana_Lee"})
@example({"a" * 21, "a" * 22})
def test_users_of_a_shared_server_never_share_a_lessons_database(users):
    entry = catalog.current().find("incident_1")
    names = {database_name(f"postgresql://{quote(user)}:x@localhost/x", entry, "incident_1_live") for user in users}
    assert len(names) == len(users)
    # PostgreSQL cuts names at 63 bytes, and `reset` adds a time stamp.
    assert all(len(f"{name}_20270104_120000".encode()) <= 63 for name in names)
