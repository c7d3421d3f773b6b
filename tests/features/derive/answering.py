"""A scripted model for `derive_columns`. It tests how code accounts for rows, not how well they are read."""

import json

from tests.changes.job import table
from tests.support.model import calls, says


def is_batch(request):
    return request["messages"][0]["content"].startswith("You fill in new columns")


def rows_of(request):
    return [json.loads(line) for line in request["messages"][1]["content"].split("\n")]


def batches(model):
    return [rows_of(request) for request in model.requests if is_batch(request)]


def fills(answer):
    """A turn that answers a batch. `answer(row)` gives a row's new columns, or a list of them."""

    def turn(request):
        found = [(row["_n"], answer(row)) for row in rows_of(request)]
        items = [{"_n": n} | each for n, one in found for each in (one if isinstance(one, list) else [one])]
        return says(json.dumps({"rows": items, "none": [n for n, one in found if one == []]}))

    return turn


def derives(sql, columns, instruction="Do the job.", **more):
    return calls("derive_columns", sql=sql, instruction=instruction, columns=columns, **more)


def cast(model, batch, *turns):
    """Has `batch` answer each batch, and the conversation take `turns`."""
    left = list(turns)
    model.fallback = lambda r: batch(r) if is_batch(r) else left.pop(0) if left else says("Done.")


PARITY = derives("SELECT _row, n, text FROM notes", ["parity: odd|even"])
by_parity = fills(lambda row: {"parity": "odd" if row["n"] % 2 else "even"})


def notes(user, count):
    chat = user.chat()
    user.upload(chat, "notes.csv", table(["n", "text"], *([n, f"메모 {n}"] for n in range(count))))
    return chat


def query(user, chat, sql):
    [shown] = user.say(chat, f"/query {sql}").activities("sql")
    return shown.get("error") or shown["rows"]


def asked(model):
    return sorted(row["n"] for batch in batches(model) for row in batch)


ARTICLES = derives("SELECT _row, heading, text FROM manual_sections", ["title", "body"], several=True)
INSERT = calls(
    "propose_changes",
    sql="INSERT INTO api.knowledge (title, body, _row) SELECT title, body, _row FROM derived",
)


def sentences(row):
    """An article for each sentence of a section."""
    found = row["text"].split(".")[:-1]
    return [{"title": f"{row['heading']} {n}", "body": each.strip()} for n, each in enumerate(found, 1)]
