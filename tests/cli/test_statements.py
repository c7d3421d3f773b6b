"""`/query`, `/change` and `/replace` in the terminal, on the sandbox."""

import secrets


def test_records_are_made_found_replaced_and_deleted(job, box):
    mark = secrets.token_hex(4)
    where = f"WHERE title LIKE '{mark}%'"

    def say(line, *flags):
        done = job("chat", line, "--channel", "1003", *flags)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    def texts():
        return [each["instruction"] for each in box.records("1003", "rules") if mark in each["title"]]

    say(
        f"/change INSERT INTO rules (title, instruction) VALUES ('{mark} 안내', '[b]{mark}-1 *전화*')",
        "--yes",
    )
    found = say(f"/query SELECT instruction, count(*) FROM api.rules {where}", "--language", "ko")
    assert f"[b]{mark}-1 *전화*" in found
    assert f"{mark}-2" in say(f'/replace "{mark}-1" "{mark}-2"', "--yes", "--language", "ko")
    assert texts() == [f"[b]{mark}-2 *전화*"]
    say(f"/change DELETE FROM api.rules {where}", "--yes")
    assert texts() == []
    wrong = job("chat", "/query SELECT absent FROM rules", "--channel", "1003")
    assert "no such column: absent" in wrong.stdout + wrong.stderr
