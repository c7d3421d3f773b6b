"""Random statements leave the API as plain SQLite leaves a table, and undo restores it."""

import random
import sqlite3
from contextlib import closing

import pytest

from tests.changes.job import counts

FIELDS = ("title", "instruction", "condition", "code", "priority", "live")
WORDS = ("봄맞이 할인", "Refund", 'it\'s "quoted"', "line\nbreak", "100%", "007", "😀", '{"a": 1}')


def text(chance):
    return "'" + chance.choice(WORDS).replace("'", "''") + "'"


def condition(chance):
    return chance.choice(
        [
            *("live", "condition IS NULL", "code IS NOT NULL", f"priority % 3 = {chance.randrange(3)}"),
            *(f"instr(instruction, {text(chance)})", f"title LIKE '%{chance.randrange(10)}'"),
            "rowid NOT IN (SELECT min(rowid) FROM api.rules GROUP BY instruction, live)",
        ]
    )


def statement(chance, number):
    assignments = [
        *(
            f"instruction = instruction || {text(chance)}",
            f"instruction = replace(instruction, {text(chance)}, '-')",
        ),
        *(f"condition = {chance.choice(['NULL', text(chance)])}", "code = coalesce(priority, 0) || 'c'"),
        *("priority = priority + 1", "live = NOT live", f"title = title || ' v{number}'"),
    ]
    update = f"UPDATE api.rules SET {', '.join(chance.sample(assignments, 2))}"
    insert = (
        "INSERT INTO api.rules (title, instruction, priority, live) "
        f"SELECT 'copy {number} of ' || title, instruction, priority, NOT live FROM api.rules"
    )
    verb = chance.choice([update, update, update, insert, "DELETE FROM api.rules"])
    return f"{verb} WHERE {condition(chance)}"


def state(job):
    """The records without their IDs, which an undone delete renews. An empty text counts as none."""
    values = ([record.get(name) for name in FIELDS] for record in job.records())
    return sorted(repr([None if each == "" else each for each in row]) for row in values)


def expected(job, sql):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(f"ATTACH ':memory:' AS api; CREATE TABLE api.rules ({', '.join(FIELDS)})")
        rows = [[record.get(name) for name in FIELDS] for record in job.records()]
        db.executemany("INSERT INTO api.rules VALUES (?, ?, ?, ?, ?, ?)", rows)
        db.executescript(sql)
        return sorted(repr([*row[:-1], bool(row[-1])]) for row in db.execute("SELECT * FROM api.rules"))


@pytest.mark.parametrize("seed", range(6))
def test_the_api_ends_as_the_table_did_and_undo_restores_it(job, seed):
    chance = random.Random(seed)
    for number in range(15):
        optional = {"condition": chance.choice([None, *WORDS]), "code": chance.choice(WORDS)}
        job.add(
            title=f"rule {number}",
            instruction=chance.choice(WORDS),
            priority=chance.choice([number, 2**53 + number]),
            live=chance.random() < 0.6,
            **{name: value for name, value in optional.items() if chance.random() < 0.7},
        )
    sql = ";\n".join(statement(chance, number) for number in range(4))
    before, after = state(job), expected(job, sql)
    assert before != after, "this seed tests nothing"
    job.say(f"/change {sql}")
    assert state(job) == before
    assert counts(job.approve()).keys() == {"done"} and state(job) == after, sql
    job.say("/undo")
    assert counts(job.approve()).keys() == {"done"} and state(job) == before, sql
