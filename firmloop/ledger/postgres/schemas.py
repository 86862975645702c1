"""A store lives in the first schema of its search_path, whatever the later ones hold."""

import re

from psycopg import sql

from firmloop.cases.errors import StoreError
from firmloop.ledger.postgres.connection import Connection

_MARK = "A Firmloop store, set up by "
_STORES_ON_PATH = """
    SELECT nspname, nspname = current_schema(), obj_description(pg_class.oid, 'pg_class')
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relname = 'firmloop_store' AND nspname = ANY (current_schemas(false))
        AND (nspname = current_schema() OR has_table_privilege(pg_class.oid, 'SELECT'))
    ORDER BY array_position(current_schemas(false), nspname)
"""


def check_schema(connection: Connection, store: str) -> None:
    """Refuse a URL whose first schema is not in effect. The store would be whichever one the next schema holds."""
    first = re.match(r'\s*(?:"([^"]+)"|([^,\s]+))', _requested_path(connection))
    wanted = first and (first[1] or first[2].lower())
    if wanted and wanted != "$user" and connection.execute("SELECT current_schema()").fetchall() != [(wanted,)]:
        raise StoreError(
            f"The store {store} cannot use the schema {wanted}, with which its search_path starts. Create the schema "
            "and grant its use, or take it out of the URL. If a pooler drops the URL's options, set the path on a role."
        )


def has_store(connection: Connection, store: str) -> bool:
    """Tell whether the first schema holds a store. Refuse to start an empty one in front of what may be this one."""
    found = connection.execute(_STORES_ON_PATH).fetchall()
    if not found or found[0][1]:
        return bool(found)
    schema, _, mark = found[0]
    # A store without a mark was set up by a release that looked in every schema of the path.
    if not (mark or "").startswith(_MARK) or mark == _mark(connection):
        ((first,),) = connection.execute("SELECT current_schema()").fetchall()
        raise StoreError(
            f"The store {store} has no tables in {first}, the first schema of its search_path, but {schema} holds a "
            f"store that may be this one. To use it, put {schema} first. To start a separate store, open it once "
            f"with ?options=-csearch_path%3D{first} in its URL."
        )
    return False


def mark_new_store(connection: Connection) -> None:
    connection.execute(sql.SQL("COMMENT ON TABLE firmloop_store IS {}").format(_mark(connection)))


def _mark(connection: Connection) -> str:
    """Describe the parts of a URL that choose a schema. The same URL must never lead to a second store."""
    ((role,),) = connection.execute("SELECT session_user").fetchall()
    return f"{_MARK}{role} with search_path={_requested_path(connection) or 'DEFAULT'}"


def _requested_path(connection: Connection) -> str:
    given = re.findall(r"search[_-]path=((?:\\.|\S)*)", connection.info.options)
    return re.sub(r"\\(.)", r"\1", given[-1]) if given else ""
