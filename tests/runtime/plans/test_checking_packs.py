import pytest

from deskhand.cli.pack import check

PACK = "name: p\nenvironments: {main: 'http://127.0.0.1:9'}\n"
HEAD = "---\nname: mine\ndescription: Mine.\n"


@pytest.mark.parametrize(
    ("kind", "text", "fault"),
    [
        ("playbooks", "---\nFirst\nthe scene `imprt`.", "6: There is no scene imprt. Did you mean import?"),
        ("playbooks", "scenes: [diagnose, gone]\n---\nGo.", "4: There is no scene gone."),
        (
            "scenes",
            "tools: [cal_api]\n---\nGo.",
            "4: A scene can use no tool cal_api. Did you mean call_api?",
        ),
        ("scenes", "tools: [submit_plan]\n---\nGo.", "4: A scene can use no tool submit_plan."),
        ("scenes", "needs: [diagnoses]\n---\nGo.", "4: No scene writes diagnoses. Did you mean diagnosis?"),
        ("scenes", "writes: {diagnosis: list}\n---\nGo.", "4: The scene diagnose writes diagnosis with"),
        ("scenes", "requires: [call_api]\n---\nGo.", "4: It requires call_api, which is not among"),
        ("scenes", "checks: [kind]\n---\nGo.", "4: There is no check kind."),
        ("scenes", "says: reply\n---\nGo.", "4: It says reply, so it must write"),
        ("scenes", "temperature: 0.7\n---\nGo.", "4: temperature"),
        ("scenes", "pattern: '(a'\n---\nGo.", "4: pattern"),
        ("scenes", "writes: {x: {type: wordy}}\n---\nGo.", "4: writes"),
        ("scenes", "writes: {x: {items: {$ref: '#/$defs/y'}}}\n---\nGo.", "4: writes"),
        ("scenes", "command: q3\n---\nGo.", "4: command"),
        ("scenes", "command: resume\n---\nGo.", "4: command"),
        ("scenes", "model: false\n---\n", "4: A scene without a model needs `before`"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_line(tmp_path, capsys, kind, text, fault):
    (tmp_path / "pack.yaml").write_text(PACK)
    (tmp_path / kind).mkdir()
    (tmp_path / kind / "mine.md").write_text(HEAD + text)
    assert check(tmp_path, {}, None) == 1
    assert f"{kind}/mine.md:{fault}" in capsys.readouterr().out
