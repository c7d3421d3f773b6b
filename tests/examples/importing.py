import io

import openpyxl

from tests.support.needs import ROOT

EXAMPLES = ROOT / "examples"


def preview(client, chat, rows, command="/import"):
    """Sends `rows` as a workbook, and returns the change set."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    file = client.upload(chat, "목록.xlsx", data.getvalue())
    events = client.say(chat, command, files=[file["id"]])
    assert events.activities("change_set"), events.text
    return client.newest_change(chat)


def counts(change):
    return {status: count for status, count in change["counts"].items() if count}


def diagnose(client, channel):
    """The diagnosis, which must have read everything and run every check."""
    [diagnosis] = client.say(client.chat(), f"/diagnose {channel}").activities("diagnosis")
    assert (diagnosis["unread"], diagnosis["skipped"]) == ([], [])
    assert all(resource["complete"] for resource in diagnosis["resources"])
    return diagnosis


def checks(diagnosis):
    return sorted(finding["check"] for finding in diagnosis["findings"])
