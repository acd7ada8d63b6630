import csv
import io
import json
import re
import shutil
import subprocess

import pydicom
import pytest

from echoview.media.writing import write_video
from echoview.review.decisions import SHEATH, Measurement
from tests.support import (
    SHARED,
    echo_answer,
    heart_frames,
    needs_shared,
    pdf_text,
    sweep_answer,
    write_heart,
    write_small,
    write_sweep,
)

NAME = "山田^太郎=Иванов^Åsa"
NOTE = '=cmd|<b>&"x"</b>'
needs_tools = pytest.mark.skipif(
    not (shutil.which("dciodvfy") and shutil.which("pdftotext")),
    reason="needs dicom3tools and poppler",
)


@pytest.fixture
def report(desk, tmp_path, export):
    who = {"PatientName": NAME, "PatientID": "@7", "StudyInstanceUID": "1.2.3.4"}
    heart = desk.add(write_heart(tmp_path / "heart.dcm", **who), echo_answer("A4C"))
    eye = desk.add(write_sweep(tmp_path / "eye.dcm", **who), sweep_answer())
    distance = Measurement(2, ((10, 10), (40, 50)))
    desk.decide(heart, view="A5C", note=NOTE, measurements={"d": distance})
    desk.decide(eye, side="L", measurements={"s": Measurement(9, ((50, 99), (75, 99)), SHEATH)})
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


def assert_legible_and_on_the_page(folder):
    """A page that is too full is shrunk, so counting pages would prove nothing."""
    layout = subprocess.check_output(["pdftotext", "-bbox", folder / "report.pdf", "-"], text=True)
    (height,) = map(float, re.findall(r'<page .* height="(.*?)"', layout))
    words = re.findall(r'yMin="(.*?)".*yMax="(.*?)">(.*?)<', layout)
    assert max(float(bottom) for _, bottom, _ in words) < height
    assert min(float(bottom) - float(top) for top, bottom, _ in words) > 6  # points
    assert "Models:" in [word for *_, word in words]  # of the last line


@needs_tools
def test_the_pdf_is_one_page_that_prints_any_script_and_markup_as_text(report):
    text = pdf_text(report)
    assert_legible_and_on_the_page(report)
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
def test_a_large_study_fits_one_page_in_legible_print(desk, tmp_path, export):
    for number in range(40):
        clip_id = desk.add(write_small(tmp_path / f"{number}.dcm"), echo_answer())
        distance = Measurement(0, ((1, 1), (9, 9)))
        desk.decide(clip_id, note="long " * 500, measurements={"d": distance})
    folder = export()
    assert "30 more are in the CSV files" in pdf_text(folder)
    assert_legible_and_on_the_page(folder)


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
def test_a_video_gets_new_uids_and_no_patient(desk, tmp_path, export):
    write_video(tmp_path / "Jane Doe.mp4", heart_frames("A4C"), 12)
    desk.add(tmp_path / "Jane Doe.mp4", sweep_answer())
    folder = export()
    objects = list(map(pydicom.dcmread, folder.glob("*.dcm")))
    assert dicom_errors(folder) == []
    assert len({data.StudyInstanceUID for data in objects}) == 1
    assert not any(data.PatientName or data.PatientID for data in objects)


@needs_shared
@needs_tools
def test_a_real_scanner_s_study_gives_valid_dicom(desk, export):
    desk.add(SHARED / "corpus/formats/sonosite_a4c_jpeg_ybr422_120f.dcm", echo_answer())
    assert dicom_errors(export()) == []


def test_a_patient_s_name_cannot_steer_the_folder(desk, tmp_path, export):
    desk.add(write_heart(tmp_path / "a.dcm", PatientName="../../x"))
    assert export().parent == tmp_path / "out"
