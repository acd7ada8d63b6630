import csv
import io
import json
import shutil
import subprocess
from dataclasses import replace

import pydicom
import pytest

from echoview.echo.views import NAMES
from echoview.export.files import write_files
from echoview.export.report import report_files
from echoview.media.writing import write_video
from echoview.review.decisions import Measurement
from tests.support import (
    SHARED,
    add,
    echo_answer,
    heart_frames,
    needs_shared,
    sweep_answer,
    write_heart,
    write_sweep,
)

NAME = "山田^太郎=Иванов^Åsa"
NOTE = '=cmd|<b>&"x"</b>'
needs_tools = pytest.mark.skipif(
    not (shutil.which("dciodvfy") and shutil.which("pdftotext")),
    reason="needs dicom3tools and poppler",
)


@pytest.fixture
def export(workspace, tmp_path, qapp):
    def run():
        files = report_files(workspace.studies()[0], tmp_path / "out", NAMES, 5.8)
        write_files(files, replace=False)
        return next(iter(files)).parent

    return run


@pytest.fixture
def report(workspace, tmp_path, export):
    who = {"PatientName": NAME, "PatientID": "@7", "StudyInstanceUID": "1.2.3.4"}
    heart = add(workspace, write_heart(tmp_path / "heart.dcm", **who), echo_answer("A4C"))
    eye = add(workspace, write_sweep(tmp_path / "eye.dcm", **who), sweep_answer())
    workspace.decide(
        heart,
        lambda review: replace(
            review,
            view="A5C",
            note=NOTE,
            measurements={"d": Measurement("distance", 2, (10, 10), (40, 50))},
        ),
    )
    workspace.decide(
        eye,
        lambda review: replace(
            review, side="L", measurements={"s": Measurement("onsd", 9, (50, 99), (75, 99))}
        ),
    )
    return export()


def dicom_errors(folder):
    checks = [
        subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace")
        for path in folder.glob("*.dcm")
    ]
    assert len(checks) >= 3
    return [
        line for check in checks for line in check.stderr.splitlines() if line.startswith("Error")
    ]


def pdf_text(folder):
    return subprocess.check_output(["pdftotext", folder / "report.pdf", "-"], text=True)


@needs_tools
def test_the_pdf_is_one_page_that_prints_any_script_and_markup_as_text(report):
    text = pdf_text(report)
    assert text.count("\f") == 1
    for expected in (
        "Иванов, Åsa",
        "太郎",
        NOTE,
        "40.0 mm",
        "proposed only",
        "Apical 4-chamber 90%",
        "research use",
        "view 1",
    ):
        assert expected in " ".join(text.split())


@needs_tools
def test_a_large_study_still_fits_one_page(workspace, tmp_path, export):
    for number in range(40):
        key = add(workspace, write_heart(tmp_path / f"{number}.dcm"), echo_answer())
        workspace.decide(
            key,
            lambda review: replace(
                review,
                note="long " * 500,
                measurements={"d": Measurement("distance", 0, (1, 1), (9, 9))},
            ),
        )
    text = pdf_text(export())
    assert text.count("\f") == 1
    assert "30 more are in the CSV files" in text


def test_tables_keep_the_model_and_the_person_apart_and_start_no_formula(report):
    rows = list(csv.DictReader(io.StringIO((report / "clips.csv").read_text(encoding="utf-8-sig"))))
    heart = next(row for row in rows if row["view"])
    assert [heart[name] for name in ("view", "review_view", "review_note", "patient_id")] == [
        "A4C",
        "A5C",
        f"'{NOTE}",
        "'@7",
    ]
    assert json.loads((report / "results.json").read_bytes())["eyes"][0]["side"] == "L"


@needs_tools
def test_dicom_joins_the_study_and_is_valid(report):
    assert dicom_errors(report) == []
    for data in map(pydicom.dcmread, report.glob("*.dcm")):
        assert (data.StudyInstanceUID, data.PatientName) == ("1.2.3.4", NAME)
    selection = pydicom.dcmread(report / "key-objects.dcm")
    assert {
        each.value for each in selection.iterall() if each.keyword == "ReferencedFrameNumber"
    } == {3, 10}


def test_the_structured_report_codes_only_confirmed_results_as_findings(report):
    content = pydicom.dcmread(report / "report.sr.dcm")
    items = [
        item
        for each in content.iterall()
        if each.keyword == "ContentSequence"
        for item in each.value
        if "ConceptNameCodeSequence" in item
    ]
    named = {item.ConceptNameCodeSequence[0].CodeValue: item for item in items}
    assert named["111031"].ConceptCodeSequence[0].CodeValue == "398994001"
    assert named["SUGGESTED_VIEW"].ConceptCodeSequence[0].CodeValue == "399214001"
    assert {"ONSD_OUTER", "P_ONSD_OUTER"} <= named.keys()


@needs_tools
def test_a_video_gets_new_uids_and_no_patient(workspace, tmp_path, export):
    write_video(tmp_path / "Jane Doe.mp4", heart_frames("A4C"), 12)
    add(workspace, tmp_path / "Jane Doe.mp4", sweep_answer())
    folder = export()
    objects = list(map(pydicom.dcmread, folder.glob("*.dcm")))
    assert dicom_errors(folder) == []
    assert len({data.StudyInstanceUID for data in objects}) == 1
    assert not any(data.PatientName or data.PatientID for data in objects)


@needs_shared
@needs_tools
def test_a_real_scanner_s_study_gives_valid_dicom(workspace, export):
    add(workspace, SHARED / "corpus/formats/sonosite_a4c_jpeg_ybr422_120f.dcm", echo_answer())
    assert dicom_errors(export()) == []


def test_a_patient_s_name_cannot_steer_the_folder(workspace, tmp_path, export):
    add(workspace, write_heart(tmp_path / "a.dcm", PatientName="../../x"))
    assert export().parent == tmp_path / "out"
