"""The open clips and every change to them. Each decision is saved as it is made."""

import json
from bisect import insort
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from echoview.analysis import Analysis
from echoview.media.clip import Clip
from echoview.review.decisions import Entries, Review, difference
from echoview.review.item import Item
from echoview.review.results import ResultCache
from echoview.review.store import Store
from echoview.review.study import Owner, Study, acquisition_order

_STUDIES = "studies"


@dataclass(frozen=True)
class Question:
    """All that an analysis depends on, besides the clip."""

    version: str
    exam: str
    mm_per_px: float | None


@dataclass(frozen=True)
class StoredStudy:
    key: str
    title: str
    opened: str
    paths: list[str]


@dataclass(frozen=True)
class _Step:
    key: str
    forward: Entries
    back: Entries


class Workspace:
    def __init__(self, store: Store) -> None:
        self.store, self._results = store, ResultCache(store.folder)
        self.items: dict[str, Item] = {}
        self.owners: dict[str, Owner] = {}
        self._members: dict[Owner, list[str]] = {}
        self._done: list[_Step] = []
        self._undone: list[_Step] = []

    def add(self, key: str, clip: Clip) -> bool:
        """False for a clip that is open already. It is then read from its new place."""
        if known := self.items.get(key):
            if known.error or not known.clip.path.exists():
                self.items[key] = replace(known, clip=clip, error=None)
            return False
        self.items[key] = Item(key, clip, self._saved(key))
        self.owners[key] = owner = Owner.of(clip)
        insort(
            self._members.setdefault(owner, []),
            key,
            key=lambda each: acquisition_order(self.items[each].clip),
        )
        return True

    def members(self, owner: Owner) -> list[str]:
        return self._members.get(owner, [])

    def study(self, owner: Owner) -> Study:
        return Study(owner, tuple(self.items[key] for key in self._members[owner]))

    def studies(self) -> list[Study]:
        return [self.study(owner) for owner in self._members]

    def close_study(self, owner: Owner) -> None:
        for key in self._members.pop(owner):
            del self.items[key], self.owners[key]
        for steps in (self._done, self._undone):
            steps[:] = [step for step in steps if step.key in self.items]

    def question(self, key: str, version: str) -> Question:
        review = self.items[key].review
        return Question(version, review.exam or "auto", review.mm_per_px)

    def recall(self, key: str, question: Question) -> bool:
        """Take the cached answer; without one, the clip is left unanalysed."""
        analysis = self._results.get(key, repr(question))
        self.items[key] = replace(self.items[key], analysis=analysis, error=None)
        return analysis is not None

    def answer(self, key: str, question: Question, analysis: Analysis) -> None:
        self._results.put(key, repr(question), self.owners[key].key, analysis)
        self.items[key] = replace(self.items[key], analysis=analysis, error=None)

    def fail(self, key: str, message: str) -> None:
        self.items[key] = replace(self.items[key], error=message)

    def decide(self, key: str, change: Callable[[Review], Review], *, merge: bool = False) -> None:
        """With `merge`, a run of changes to one entry is undone as one, as typing is."""
        before = self._saved(key)
        after = change(before)
        step = _Step(key, difference(before, after), difference(after, before))
        if step.forward:
            last = self._done[-1] if self._done else None
            if merge and last and (last.key, last.forward.keys()) == (key, step.forward.keys()):
                step = replace(step, back=self._done.pop().back)
            self._done.append(step)
            self._undone.clear()
        self._apply(key, step.forward)

    def undo(self) -> str | None:
        """Returns the clip that changed."""
        if not self._done:
            return None
        self._undone.append(step := self._done.pop())
        return self._apply(step.key, step.back)

    def redo(self) -> str | None:
        if not self._undone:
            return None
        self._done.append(step := self._undone.pop())
        return self._apply(step.key, step.forward)

    def remember(self, owners: set[Owner]) -> None:
        entries: Entries = {
            owner.key: self._listing(owner) for owner in owners if owner in self._members
        }
        self.store.write({_STUDIES: entries} if entries else {})

    def stored_studies(self) -> list[StoredStudy]:
        """The latest first."""
        stored = [
            StoredStudy(key, **json.loads(text)) for key, text in self.store.read(_STUDIES).items()
        ]
        return sorted(stored, key=lambda study: study.opened, reverse=True)

    def erase(self, study_key: str) -> None:
        """Forget a study's name, results and decisions. Its files stay as they are."""
        scopes = [study_key, *self.store.read(study_key)]
        for owner in [owner for owner in self._members if owner.key == study_key]:
            scopes += self._members[owner]
            self.close_study(owner)
        erased: dict[str, Entries] = {
            scope: dict.fromkeys(self.store.read(scope)) for scope in scopes
        }
        erased[_STUDIES] = {study_key: None}
        self.store.write(erased)
        self._results.erase(study_key)

    def _listing(self, owner: Owner) -> str:
        study = self.study(owner)
        paths = [str(item.clip.path.resolve()) for item in study.items]
        return json.dumps(
            {
                "title": f"{study.title} ({study.subtitle})",
                "opened": datetime.now().isoformat(),
                "paths": paths,
            }
        )

    def _saved(self, key: str) -> Review:
        return Review.from_entries(self.store.read(key))

    def _apply(self, key: str, entries: Entries) -> str:
        owner = self.owners[key]
        if entries:
            changes: dict[str, Entries] = {key: entries, owner.key: {key: "true"}}
            if owner.key not in self.store.read(_STUDIES):
                changes[_STUDIES] = {owner.key: self._listing(owner)}
            self.store.write(changes)
        self.items[key] = replace(self.items[key], review=self._saved(key))
        return key
