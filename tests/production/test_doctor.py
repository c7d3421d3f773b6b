"""`deskhand doctor`, against parts that work and parts that do not."""

import json
import logging
import socket

import pytest

from deskhand.cli import main
from tests.support.model import fails, says
from tests.support.providers import capable


@pytest.fixture
def doctor(box, tmp_path, monkeypatch, capsys):
    def run(*settings, flags=("--json",)):
        for each in ({"DESKHAND_DATA_DIR": str(tmp_path)}, box.env, *settings):
            for name, value in each.items():
                monkeypatch.setenv(name, value)
        status, printed = main(["doctor", *flags]), capsys.readouterr().out
        return status, {each["name"]: each for each in json.loads(printed)["checks"]} if flags else printed

    yield run
    logging.disable(logging.NOTSET)


def test_a_sound_deployment_passes(doctor, db, store_settings, model):
    model.fallback = capable
    status, checks = doctor(store_settings, model.env)
    expected = dict.fromkeys(["database", "redis", "files", "pack", "api (sandbox)", "model"], "ok")
    expected["notify"] = "note"
    assert (status, {name: check["status"] for name, check in checks.items()}) == (0, expected), str(checks)
    assert "GET /channels/1001/settings answered 200" in checks["api (sandbox)"]["detail"]


def test_the_webhook_is_said_to_be_set_and_never_shown(doctor):
    secret = {"DESKHAND_NOTIFY_URL": "http://127.0.0.1:9/services/wh1spered"}
    status, printed = doctor(secret, {"DESKHAND_PUBLIC_URL": "https://deskhand.example.com"}, flags=())
    assert status == 0 and "ok      notify: DESKHAND_NOTIFY_URL is set" in printed
    status, refused = doctor({"DESKHAND_NOTIFY_URL": "ftp://127.0.0.1:9/wh1spered"}, flags=())
    assert status == 1 and "DESKHAND_NOTIFY_URL must be a URL" in refused
    assert "wh1spered" not in printed + refused


@pytest.mark.parametrize("store_settings", ["replicas"], indirect=True)
def test_every_broken_part_is_named_with_what_to_fix(doctor, store_settings, model):
    model.fallback = lambda request: (
        fails(401) if request["model"] == "scripted" else says("I have no tools.")
    )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        broken = {
            "DESKHAND_DATABASE_URL": f"postgresql://me:hunter2-pass@{nowhere}/db",
            "DESKHAND_REDIS_URL": f"redis://:hunter2-pass@{nowhere}",
            "DESKHAND_S3_BUCKET": "no-such-bucket",
            "DESKHAND_SANDBOX_SECRET": "hunter2-pass",
            "DESKHAND_FALLBACK_MODEL": "talker",
        }
        status, checks = doctor(store_settings, model.env, broken)
    assert status == 1 and "hunter2" not in str(checks)
    for name, advice in {
        "database": "DESKHAND_DATABASE_URL",
        "redis": "DESKHAND_REDIS_URL",
        "files": "DESKHAND_S3_BUCKET",
        "api (sandbox)": "`auth`",
        "model": "OPENAI_API_KEY",
    }.items():
        assert checks[name]["status"] == "failed" and advice in str(checks[name]), checks[name]
    assert checks["fallback model"]["status"] == "note" and "no tool" in checks["fallback model"]["detail"]


def test_a_missing_pack_and_a_wrong_setting_are_reported_in_words(doctor, tmp_path):
    status, printed = doctor({"DESKHAND_PACK": str(tmp_path / "absent")}, flags=())
    assert status == 1 and "failed  pack: " in printed and "Fix: `deskhand pack check" in printed
    status, printed = doctor({"DESKHAND_LEASE_SECONDS": "soon"}, flags=())
    assert status == 1 and printed.startswith("failed  settings: DESKHAND_LEASE_SECONDS")
