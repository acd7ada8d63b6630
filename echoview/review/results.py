"""The models' answers, cached by clip and model. Losing them costs only time."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from echoview.analysis import Analysis
from echoview.review.twins import is_damage

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS results (clip, question, study, analysis, PRIMARY KEY (clip, question));
"""


class ResultCache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "results.sqlite"

    def get(self, clip: str, question: str) -> Analysis | None:
        rows = self._run(
            "SELECT analysis FROM results WHERE clip = ? AND question = ?", clip, question
        )
        with suppress(IndexError, ValueError, KeyError, TypeError):
            return Analysis.from_dict(json.loads(rows[0][0]))
        return None

    def put(self, clip: str, question: str, study: str, analysis: Analysis) -> None:
        self._run(
            "REPLACE INTO results VALUES (?, ?, ?, ?)",
            clip,
            question,
            study,
            json.dumps(asdict(analysis)),
        )

    def erase(self, study: str) -> None:
        self._run("DELETE FROM results WHERE study = ?", study)

    def _run(self, query: str, *values: str) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path, timeout=0.2)) as database, database:
                database.executescript(_SCHEMA)
                return database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            if is_damage(error):
                with suppress(OSError):
                    self._path.unlink()
            return []
