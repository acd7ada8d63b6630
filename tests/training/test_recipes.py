import shutil

import pytest

from echoview.modelling.recipes.figures import write_figures
from echoview.runtime.bundle import TASKS, chosen_bundle
from tests.support import ROOT


@pytest.mark.parametrize("task", TASKS)
def test_the_manual_holds_the_figures_of_each_shipped_card(task, tmp_path):
    card, pages = chosen_bundle(None, task).card, sorted((ROOT / "docs").glob("*.md"))
    copies = [tmp_path / page.name for page in pages]
    for page, copy in zip(pages, copies, strict=True):
        shutil.copy(page, copy)
    write_figures(card, copies)
    assert [copy.read_text() for copy in copies] == [page.read_text() for page in pages]
    assert any(f"<!-- figures: {task}: " in page.read_text() for page in pages)
    assert card.commands == ["make models"]
    assert "ImageNet" in card.licence
