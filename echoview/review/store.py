"""Keeps small named values for good. A change that cannot be written waits and is tried again."""

import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from echoview.errors import StoreError
from echoview.review.decisions import Entries
from echoview.review.twins import FILES, is_damage, open_twins, row_check

T = TypeVar("T")


class Store:
    """For one thread. A scope is a clip's fingerprint, a study, or the settings."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.notice: str | None = None  # the last repair or fault, for the person to read
        self._database: sqlite3.Connection | None = None
        self._waiting: dict[str, Entries] = {}
        self.read("")

    @property
    def unsaved(self) -> bool:
        return bool(self._waiting)

    def read(self, scope: str) -> dict[str, str]:
        query = "SELECT name, value FROM main.entries WHERE scope = ?"
        try:
            saved = dict(self._use(lambda database: database.execute(query, (scope,)).fetchall()))
        except StoreError as error:
            saved, self.notice = {}, f"Saved reviews cannot be read. {error}"
        entries = saved | self._waiting.get(scope, {})
        return {name: value for name, value in entries.items() if value is not None}

    def write(self, changes: Mapping[str, Entries]) -> None:
        for scope, entries in changes.items():
            self._waiting.setdefault(scope, {}).update(entries)
        if not self._waiting:
            return
        try:
            self._use(self._commit)
        except StoreError as error:
            self.notice = (
                f"Your last changes are not saved yet. {error} They are saved as soon as that is "
                "mended, if EchoView stays open."
            )
        else:
            self._waiting.clear()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _commit(self, database: sqlite3.Connection) -> None:
        rows = [
            (scope, *entry) for scope, entries in self._waiting.items() for entry in entries.items()
        ]
        with database:
            for twin in FILES:
                for scope, name, value in rows:
                    database.execute(
                        f"DELETE FROM {twin}.entries WHERE scope = ? AND name = ?", (scope, name)
                    )
                    if value is not None:
                        row = (scope, name, value, row_check(scope, name, value))
                        database.execute(f"INSERT INTO {twin}.entries VALUES (?, ?, ?, ?)", row)

    def _use(self, work: Callable[[sqlite3.Connection], T], *, may_mend: bool = True) -> T:
        try:
            if not self._database:
                self._database, mended = open_twins(self.folder)
                self.notice = mended or self.notice
            return work(self._database)
        except (sqlite3.Error, OSError) as error:
            self.close()
            if may_mend and is_damage(error):
                return self._use(work, may_mend=False)
            raise StoreError(f"{self.folder} cannot be used: {error}.") from error
