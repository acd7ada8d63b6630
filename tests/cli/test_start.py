import gc
import sys

import pytest

from echoview.cli import start
from echoview.errors import StoreError


@pytest.mark.parametrize(
    ("words", "direct"),
    [
        ([], True),
        (["a.dcm", "Exports"], True),
        (["demo"], False),
        (["a.dcm", "--screenshot", "a.dcm"], False),
        (["absent.dcm"], False),
    ],
)
def test_only_existing_paths_that_are_no_command_skip_the_parser(
    tmp_path, monkeypatch, words, direct
):
    monkeypatch.chdir(tmp_path)
    for name in ("a.dcm", "Exports", "demo", "--screenshot"):
        (tmp_path / name).touch()
    assert start.are_only_paths(words) == direct


def test_a_failure_on_the_direct_way_is_a_message(monkeypatch, capsys):
    def fail(*_, **__):
        raise StoreError("The catalogue is out of reach.")

    monkeypatch.setattr("echoview.gui.app.run", fail)
    monkeypatch.setattr(sys, "argv", ["echoview"])
    monkeypatch.setattr(gc, "disable", lambda: None)
    with pytest.raises(SystemExit, match="1"):
        start.main()
    assert capsys.readouterr().err == "The catalogue is out of reach.\n"
