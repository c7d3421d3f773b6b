"""`deskhand sheet`."""

import json
import re

import pytest
from rich.cells import cell_len

from deskhand.cli import main
from deskhand.cli.sheet import run
from deskhand.core.errors import BadInput
from deskhand.files.reading import DEFAULT_ENCODINGS


@pytest.fixture
def show(tmp_path, capsys):
    def show(text, as_json):
        (tmp_path / "배송.csv").write_text(text, encoding="utf-8")
        assert run(tmp_path / "배송.csv", as_json, DEFAULT_ENCODINGS) == 0
        return capsys.readouterr().out

    return show


def test_json_gives_the_summary_and_the_data(show):
    assert json.loads(show("질문,답변\n배송,내일\n", as_json=True))["sheets"] == [
        {
            "name": "배송",
            "header_row": 1,
            "columns": ["질문", "답변"],
            "rows": 1,
            "hidden": False,
            "notes": [],
            "data": [["배송", "내일"]],
        }
    ]


def test_hangul_lines_up_and_notes_are_shown(show):
    output = show("FAQ\n질문,답변\n배송은 언제,@1\nrefund,@2\n", as_json=False)
    assert len({cell_len(line.partition("@")[0]) for line in output.split("\n") if "@" in line}) == 1
    assert "Left out row 1" in output


@pytest.mark.parametrize("as_json", [False, True])
def test_control_characters_and_markup_stay_text(show, as_json):
    output = show("question,answer\nhello there \x1b[2J \x9b friend,[bold]good morning\n", as_json)
    assert not re.search("[\x1b\x9b]", output)
    assert "[bold]" in output


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"absent\.csv"):
        run(tmp_path / "absent.csv", False, DEFAULT_ENCODINGS)


def test_a_korean_terminal_gets_notes_and_refusals_in_korean(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("LC_ALL", "ko_KR.UTF-8")
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    (tmp_path / "a.csv").write_text("FAQ\nquestion,answer\nWhen?,Soon\n")
    (tmp_path / "b.csv").write_text("")
    assert main(["sheet", str(tmp_path / "a.csv")]) == 0
    assert "참고: 표 위에 있는 1행은 제외했습니다" in capsys.readouterr().out
    assert main(["sheet", str(tmp_path / "b.csv")]) == 2
    assert "빈 파일입니다." in capsys.readouterr().err
    assert main(["sheet", str(tmp_path / "a.csv"), "--json"]) == 0
    assert "Left out row 1" in capsys.readouterr().out


def test_an_encoding_can_be_chosen(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    (tmp_path / "a.csv").write_text("name,note\nMug,Καλημέρα\n", encoding="cp1253")
    assert main(["sheet", str(tmp_path / "a.csv"), "--encoding", "windows-1253", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sheets"][0]["data"] == [["Mug", "Καλημέρα"]]
