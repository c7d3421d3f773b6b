"""A quick, seeded round of `fuzzing.py`."""

from tests.files.fuzzing import attempt, samples


def test_damaged_files_are_read_or_refused():
    for name in samples():
        refusals = [attempt(name, seed) for seed in range(30)]
        assert None in refusals, f"Every damaged {name} was refused, so its reader was hardly tried."
