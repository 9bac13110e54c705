"""What a lesson can need of its server, and why a server may not allow it."""

from etl_workbook.postgres.choice import learner_server
from etl_workbook.postgres.databases import connect

DECODING, ROLES = "logical decoding", "roles"
# For each feature: what must be true, and how the server's owner makes it so.
FEATURES = {
    DECODING: {
        "current_setting('wal_level') = 'logical'": "set wal_level = logical and restart the server",
        # Without a limit, the slot of a kernel that was killed could fill the disk.
        "current_setting('max_slot_wal_keep_size') <> '-1'": "set max_slot_wal_keep_size = 1GB",
        "rolsuper OR rolreplication": "run ALTER ROLE your_user REPLICATION",
    },
    ROLES: {"rolsuper OR rolcreaterole": "run ALTER ROLE your_user CREATEROLE"},
}


def refusal(server_url: str, feature: str) -> str | None:
    """Why the server does not allow this, with the cure. The learner's own server is restarted if that is the cure."""
    own = learner_server()
    if feature == DECODING and own.pid and own.url == server_url:
        own.restart_if_outdated()
    conditions = FEATURES[feature]
    with connect(server_url) as cursor:
        cursor.execute(f"SELECT {', '.join(conditions)} FROM pg_roles WHERE rolname = current_user")
        steps = [step for step, is_done in zip(conditions.values(), cursor.fetchall()[0], strict=True) if not is_done]
    if not steps:
        return None
    return (
        f"This lesson needs {feature}, which this PostgreSQL does not allow you. Unset WORKBOOK_DATABASE_URL to use "
        f"the workbook's own server. Or ask this server's owner to {', and to '.join(steps)}."
    )
