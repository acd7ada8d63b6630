"""Opens the store's two database files, and mends a damaged one from the other."""

import sqlite3
import zlib
from contextlib import closing
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from echoview.errors import StoreError

SCHEMA_VERSION = 1
FILES = {"main": "reviews.sqlite", "spare": "reviews-spare.sqlite"}
_WAIT_S = 3
_TABLE = "entries (scope TEXT, name TEXT, value TEXT, crc INT, PRIMARY KEY (scope, name))"


class _Health(Enum):
    SOUND = auto()
    EMPTY = auto()
    DAMAGED = auto()


def row_check(scope: str, name: str, value: str) -> int:
    """SQLite notices a broken structure, but not a changed byte in a value."""
    return zlib.crc32(f"{scope}\0{name}\0{value}".encode())


def open_twins(folder: Path) -> tuple[sqlite3.Connection, str | None]:
    """A connection that commits to both files at once, and what was mended."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    main, spare = (folder / name for name in FILES.values())
    notice = _mend(main, spare)
    database = sqlite3.connect(main, timeout=_WAIT_S)
    try:
        database.execute("ATTACH ? AS spare", (str(spare),))
        database.execute("PRAGMA secure_delete = ON")
        for twin in FILES:
            if not database.execute(f"PRAGMA {twin}.user_version").fetchone()[0]:
                database.execute(f"CREATE TABLE IF NOT EXISTS {twin}.{_TABLE}")
                database.execute(f"PRAGMA {twin}.user_version = {SCHEMA_VERSION}")
    except sqlite3.Error:
        database.close()
        raise
    return database, notice


def _mend(main: Path, spare: Path) -> str | None:
    health = {path: _health(path) for path in (main, spare)}
    stamp = f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    damaged = [path for path in health if health[path] == _Health.DAMAGED]
    kept = " and ".join(path.rename(path.with_suffix(f".damaged-{stamp}")).name for path in damaged)
    aside = f" What was damaged is kept as {kept}." if kept else ""
    sound = [path for path in health if health[path] == _Health.SOUND]
    if len(sound) == 1:
        other = spare if sound == [main] else main
        with closing(sqlite3.connect(sound[0])) as source, closing(sqlite3.connect(other)) as copy:
            source.backup(copy)
        return (
            "One copy of the saved reviews was damaged or missing. It is restored from the "
            f"other, and nothing is lost.{aside}"
        )
    return (
        f"Both copies of the saved reviews are damaged, so EchoView starts with none.{aside}"
        if damaged
        else None
    )


def _health(path: Path) -> _Health:
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_S)) as database:
            database.text_factory = lambda stored: stored.decode(errors="replace")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise StoreError(f"The reviews in {path.parent} were saved by a newer EchoView.")
            if version == 0:
                return _Health.EMPTY
            whole = database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            rows = database.execute("SELECT scope, name, value, crc FROM entries")
            return (
                _Health.SOUND
                if whole and all(row_check(*row[:3]) == row[3] for row in rows)
                else _Health.DAMAGED
            )
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return _Health.DAMAGED
        raise


def is_damage(error: Exception) -> bool:
    """As against a lock, a full disk or a missing permission."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
