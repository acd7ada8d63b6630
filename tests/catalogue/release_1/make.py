"""How the folders beside this file were made. They must never be made again.

In a checkout of release 1.0 (d2174e9): PYTHONPATH=. python make.py /tmp/release_1
"""

import sys
from dataclasses import replace
from pathlib import Path

from echoview.media.reader import fingerprint, open_clip
from echoview.media.writing import write_video
from echoview.simulate.dicom import write_cine
from echoview.review.decisions import Measurement
from echoview.review.preferences import Preferences
from echoview.review.store import Store
from echoview.review.workspace import Workspace
from tests.support import echo_answer, numbered_frames

root = Path(sys.argv[1])
store = Store(root / "store")
workspace = Workspace(store)


def add(name, frames, **who):
    path = root / "clips" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if who:
        write_cine(path, numbered_frames(frames), 10, 0.2, StudyDate="20260105", **who)
    else:
        write_video(path, numbered_frames(frames), 10)
    workspace.add(key := fingerprint(path), open_clip(path))
    workspace.answer(key, workspace.question(key, "1"), echo_answer())
    return key


def decide(key, **values):
    workspace.decide(key, lambda review: replace(review, **values))


anna = {"PatientName": "Åberg^Anna", "PatientID": "1", "PatientBirthDate": "19700102"}
distance = Measurement("distance", 1, (10, 10), (40, 10))
decide(add("anna/1.dcm", 3, **anna), view="A5C", starred=True, measurements={"d": distance})
add("anna/2.dcm", 4, **anna)
decide(
    add("bo/1.dcm", 9, PatientName="Berg^Bo", PatientID="2"),
    exam="onsd",
    note="注意 secret",
    side="L",
    plane="sagittal",
    best_frame=7,
    key_frames=(6, 7),
    proposal_dismissed=True,
    measurements={"onsd-00007": Measurement("onsd", 7, (5, 20), (30, 20), (15, 5), True, "inner")},
)
add("cy/1.dcm", 2, PatientID="3")
sheath = {"onsd-00002": Measurement("onsd", 2, (5, 20), (55, 20))}
retracted, measured = add("ward/a.mp4", 5), add("ward/b.mp4", 6)
decide(retracted, side="R", mm_per_px=0.12, measurements=sheath)
decide(retracted, key_frames=())
decide(measured, key_frames=())
decide(measured, side="R", mm_per_px=0.1, measurements=sheath)
workspace.remember(set(workspace.owners.values()))
Preferences(engine="onnx", reference_mm=5.8).save(store, before=Preferences())
store.close()
