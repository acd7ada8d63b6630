"""Ends each command: removes what it left empty, and brings the derived tables up to date."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from echoview.catalogue.listing import folded, kind_name
from echoview.catalogue.reading import (
    count_decided,
    is_final,
    read_awaited,
    read_clip,
    read_patient,
)
from echoview.catalogue.rows import Row, Transaction, upsert
from echoview.catalogue.schema import OF_STUDY
from echoview.review.captions import patient_facts, patient_title
from echoview.review.clip import TimeSource


def settle(transaction: Transaction) -> None:
    if not transaction.changes:
        return
    for clip_id in (clip_ids := _touched(transaction, "clips", "clip_id")):
        _summarise_clip(transaction, clip_id)
    rows = (transaction.get("clips", clip_id) for clip_id in clip_ids)
    study_ids = _touched(transaction, "studies", "study_id")
    for study_id in study_ids | {row["study_id"] for row in rows if row}:
        _prune(transaction, study_id)
        _summarise_study(transaction, study_id)
    for patient_id in _touched(transaction, "patients", "patient_id"):
        if not transaction.has("studies", patient_id=patient_id):
            transaction.delete("patients", patient_id)
    upsert(transaction.database, "state", {"id": 0, "revision": transaction.stamp})


def summarise_all(transaction: Transaction) -> None:
    for table, summarise in (("clips", _summarise_clip), ("studies", _summarise_study)):
        for row in transaction.find(table):
            summarise(transaction, row["id"])
    upsert(transaction.database, "state", {"id": 0, "revision": transaction.stamp})


def _touched(transaction: Transaction, table: str, column: str) -> set[str]:
    """The ids of a table's changed rows, and of those that changed rows refer or referred to."""
    changes = transaction.changes.values()
    rows: Iterable[Row | None] = (row for each in changes for row in (each.before, each.after))
    referred = {row[column] for row in rows if row and row.get(column)}
    return referred | {change.id for change in changes if change.table == table}


def _prune(transaction: Transaction, study_id: str) -> None:
    if not any(transaction.has(table, study_id=study_id) for table in OF_STUDY):
        transaction.delete("studies", study_id)


def _summarise_clip(transaction: Transaction, clip_id: str) -> None:
    if not (row := transaction.get("clips", clip_id)):
        transaction.database.execute("DELETE FROM clip_summaries WHERE id = ?", (clip_id,))
        return
    summary = {name: row[name] for name in ("id", "study_id", "recorded_at", "time_source")} | {
        "revision": transaction.stamp,
        "exam": read_clip(transaction, clip_id).exam,
        "decided": count_decided(transaction, clip_id),
    }
    upsert(transaction.database, "clip_summaries", summary)


def _summarise_study(transaction: Transaction, study_id: str) -> None:
    database = transaction.database
    if not (row := transaction.get("studies", study_id)):
        database.execute("DELETE FROM study_summaries WHERE id = ?", (study_id,))
        return
    # Beside a lone min(), SQLite takes the bare columns from the row that holds the minimum.
    query = """SELECT count(*), group_concat(DISTINCT exam), min(recorded_at), time_source, id
               FROM clip_summaries WHERE study_id = ?"""
    clips, exams, recorded_at, time_source, first = database.execute(query, (study_id,)).fetchone()
    patient, awaited = (
        read_patient(transaction, row["patient_id"]),
        read_awaited(transaction, study_id),
    )
    if not recorded_at:
        listed = transaction.find("released_studies", study_id=study_id)
        recorded_at, time_source = listed[0]["recorded_at"] if listed else "", TimeSource.UNKNOWN
    file = transaction.get("files", first) if first else None
    path = Path(os.fsdecode(file["path"])) if file and file["path"] else next(iter(awaited), Path())
    title = patient_title(patient, path.parent.name).encode(errors="replace").decode()
    final = is_final(transaction, row)
    words = [
        title,
        *(fact.partition(" ")[2] for fact in patient_facts(patient)),
        json.loads(row["details"]).get("accession", ""),
        recorded_at[:16].replace("T", " "),
        kind_name(exams or ""),
        "final" if final else "draft",
    ]
    summary = {
        "id": study_id,
        "revision": transaction.stamp,
        "uid": row["uid"],
        "patient_id": row["patient_id"],
        "title": title,
        "identifier": patient.identifier,
        "birth_date": patient.birth_date,
        "recorded_at": recorded_at,
        "time_source": time_source,
        "exams": ",".join(sorted((exams or "").split(","))),
        "clips": clips,
        "awaited": len(awaited),
        "final": final,
        "words": folded(" ".join(words)),
    }
    upsert(database, "study_summaries", summary)
