import logging

import pytest

from tests.saved_corpora import saver


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes a file in the working folder. In text, "\\udcff" stands for that undecodable byte."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("mtscore"), "propagate", True)
    return lambda name, content: str(saver(tmp_path)(name, content).relative_to(tmp_path))
