import shutil
from dataclasses import replace

import pytest

from echoview.media.writing import write_video
from echoview.review.decisions import Measurement
from echoview.review.eyes import differences_mm, eyes, summary_lines
from echoview.review.item import Status, percent
from echoview.review.protocol import Coverage, checklist
from echoview.review.workspace import Workspace
from tests.support import add, echo_answer, numbered_frames, sweep_answer, write_heart


def decide(workspace, key, **values):
    workspace.decide(key, lambda review: replace(review, **values))


def test_the_key_picture_comes_from_the_surest_segment_of_the_clip_s_view(workspace, tmp_path):
    answer = echo_answer()
    segments = tuple(
        replace(answer.view.segments[0], start=start, stop=start + 4, code=code, uncertainty=doubt)
        for start, code, doubt in ((0, "A4C", 0.3), (4, "A5C", 0.1), (8, "A4C", 0.2))
    )
    answer = replace(answer, view=replace(answer.view, segments=segments))
    key = add(workspace, write_heart(tmp_path / "a.dcm"), answer)
    assert workspace.items[key].key_picture == 10
    decide(workspace, key, view="A5C")
    assert workspace.items[key].key_picture == 6


def test_two_patients_never_share_a_study_even_with_one_study_uid(workspace, tmp_path):
    for name in ("A", "B"):
        add(
            workspace,
            write_heart(tmp_path / f"{name}.dcm", PatientName=name, StudyInstanceUID="1.2.3"),
        )
    assert [study.title for study in workspace.studies()] == ["A", "B"]


def test_clips_come_in_acquisition_order_and_once(workspace, tmp_path):
    for name, time in (("a", "1005"), ("b", "0950")):
        add(workspace, write_heart(tmp_path / f"{name}.dcm", AcquisitionDateTime=f"20260101{time}"))
    add(workspace, shutil.copy(tmp_path / "a.dcm", tmp_path / "copy.dcm"))
    assert [item.clip.path.stem for item in workspace.studies()[0].items] == ["b", "a"]


def test_loose_videos_group_by_folder(workspace, tmp_path):
    for count, name in enumerate(("one/a.mp4", "one/b.mp4", "two/a.mp4"), 2):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_video(tmp_path / name, numbered_frames(count), 10)
        add(workspace, tmp_path / name)
    assert [(study.title, len(study.items)) for study in workspace.studies()] == [
        ("Folder one", 2),
        ("Folder two", 1),
    ]


def test_a_moved_file_keeps_its_decisions_and_cached_result(workspace, tmp_path):
    key = add(workspace, write_heart(tmp_path / "a.dcm"), sweep_answer())
    decide(workspace, key, note="x'); DROP TABLE entries; --")
    later = Workspace(workspace.store)
    assert add(later, (tmp_path / "a.dcm").rename(tmp_path / "moved")) == key
    assert not later.recall(key, later.question(key, "another model"))
    assert later.recall(key, later.question(key, "1"))
    assert (later.items[key].review, later.items[key].analysis) == (
        workspace.items[key].review,
        sweep_answer(),
    )


@pytest.mark.parametrize("answer", [echo_answer("PLAX"), sweep_answer()])
def test_a_new_analysis_never_overrides_the_person(workspace, clinic, answer):
    key = add(workspace, clinic / "a1.dcm", echo_answer())
    decide(workspace, key, view="A2C")
    workspace.answer(key, workspace.question(key, "2"), answer)
    assert (workspace.items[key].view, workspace.items[key].status) == ("A2C", Status.CONFIRMED)


def test_undo_and_redo_are_saved_too(workspace, clinic):
    key = add(workspace, clinic / "a1.dcm")
    decide(workspace, key, view="A2C")
    for text in ("a", "ab"):
        workspace.decide(key, lambda review, text=text: replace(review, note=text), merge=True)
    workspace.undo()
    assert workspace.store.read(key) == {"view": '"A2C"'}
    workspace.redo()
    assert workspace.items[key].review.note == "ab"
    assert workspace.redo() is None


def test_erasing_a_study_leaves_no_trace_of_it_and_spares_others(workspace, clinic, data):
    anna, bo = (add(workspace, clinic / name, echo_answer()) for name in ("a1.dcm", "b1.dcm"))
    for key, note in ((anna, "keep"), (bo, "secret")):
        decide(workspace, key, note=note)
    Workspace(workspace.store).erase(workspace.owners[bo].key)
    stored = b"".join(path.read_bytes() for path in data.iterdir())
    assert not [trace for trace in (b"secret", b"Berg", bo.encode()) if trace in stored]
    assert workspace.store.read(anna) == {"note": '"keep"'}


def test_a_damaged_result_cache_is_started_again(workspace, clinic, data):
    (data / "results.sqlite").write_bytes(b"rubbish" * 999)
    key = add(workspace, clinic / "a1.dcm")
    question = workspace.question(key, "1")
    assert not workspace.recall(key, question)
    workspace.answer(key, question, echo_answer())
    assert workspace.recall(key, question)


def test_the_checklist_counts_no_unsure_clip(workspace, clinic):
    answers = (echo_answer("A4C"), echo_answer("PLAX"), echo_answer("SC4C", 0.5))
    keys = [
        add(workspace, clinic / f"a{number}.dcm", answer)
        for number, answer in enumerate(answers, 1)
    ]
    decide(workspace, keys[1], view="PLAX")
    found = {
        check.code: check.coverage
        for check in checklist(workspace.studies()[0], ("A4C", "PLAX", "SC4C"))
    }
    assert [found[code] for code in ("PLAX", "A4C", "SC4C", "IVC")] == list(Coverage)


def test_eyes_pool_only_confirmed_values_of_one_side_and_border(workspace, tmp_path):
    readings = [
        ("R", 5, True, "outer"),
        ("R", 7, True, "outer"),
        ("R", 9, False, "outer"),
        ("R", 3, True, "inner"),
        ("L", 5, True, "outer"),
        ("", 4, True, "outer"),
    ]
    for number, (side, px, confirmed, border) in enumerate(readings):
        key = add(workspace, write_heart(tmp_path / f"{number}.dcm"))
        decide(
            workspace,
            key,
            side=side,
            measurements={"m": Measurement("onsd", 0, (0, 0), (px, 0), None, confirmed, border)},
        )
    (study,) = workspace.studies()
    assert (eyes(study)[0].mean_mm, eyes(study)[0].spread_mm) == pytest.approx((4.8, 1.6))
    assert differences_mm(eyes(study)) == pytest.approx({"outer": 0.8})
    assert "Eye not set, outside the dura: 3.2 mm" in summary_lines(study, None)


def test_no_probability_is_shown_as_certain():
    assert percent(0.9999) == "99%"
