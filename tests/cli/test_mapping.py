"""`deskhand import` with headers that the pack does not know, and the summary of a big preview."""


def test_a_job_fails_with_a_guess_that_map_then_takes(job, tmp_path, box):
    rows = "".join(f"Kind {n},We answer {n}.\n" for n in range(6))
    (tmp_path / "odd.csv").write_text(f"Sort,Wording\n{rows}")
    arguments = "import", tmp_path / "odd.csv", "--channel", "1003", "--resource", "rules", "--yes"
    failed, guess = job(*arguments), 'title="Sort" instruction="Wording"'
    assert failed.returncode
    assert (failed.stdout + failed.stderr).count(f"/import rules {guess}") == 1

    assert job(*arguments, "--map", guess).returncode == 0
    paused = job(*arguments, "--map", f'{guess} state:="paused"')
    assert "state: live → paused, 6 rules" in paused.stdout
    assert [rule["state"] for rule in box.records("1003", "rules")] == ["paused"] * 6
