"""One user's chat in a channel of its own, and what that user does with change sets."""

import csv
import io
import json
import secrets

import openpyxl

from tests.support.client import eventually
from tests.support.model import Turn, last_output


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def titles(count):
    return [f"규칙 {number:03}" for number in range(1, count + 1)]


def rules(count):
    return table(["title", "instruction"], *([title, "안내"] for title in titles(count)))


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def counts(change):
    return {status: count for status, count in change["counts"].items() if count}


def refusal(response):
    return response.status_code, response.json().get("code")


class Job:
    def __init__(self, server, desk=None, model=None, channel=None, user=None, **chat):
        self.server, self.desk, self.model = server, desk, model
        self.channel = channel or f"c{secrets.token_hex(4)}"
        self.user = user or server.client()
        self.chat = self.user.chat(self.channel, **chat)

    def another(self, **options):
        """Someone else's chat in the same channel."""
        return Job(self.server, self.desk, self.model, self.channel, **options)

    def add(self, resource="rules", **values):
        return self.desk.add(self.channel, resource, **values)

    def records(self, resource="rules"):
        return self.desk.records(self.channel, resource)

    def titles(self):
        return self.desk.titles(self.channel)

    def say(self, text):
        return self.user.say(self.chat, text)

    def upload(self, data, name=None):
        return self.user.upload(
            self.chat, name or ("sheet.csv" if isinstance(data, str) else "book.xlsx"), data
        )

    def preview(self, data, command="/import"):
        self.upload(data)
        events = self.say(command)
        assert events.activities("change_set"), events.text
        return self.newest()

    def imported(self, data):
        self.preview(data)
        return self.approve()

    def use(self, *tool_calls):
        """Has the model make these calls in turn, and gives their results. A call may be a function of the
        result before it."""

        def turn(call):
            return lambda request: Turn(calls=[call(last_output(request)) if callable(call) else call])

        self.model.script(*map(turn, tool_calls))
        return self.say("Do it").results

    def api(self, method, path, body=None):
        return "call_api", {"method": method, "path": f"/channels/{self.channel}/{path}", "body": body}

    def told(self):
        """All that the model is sent with the next message."""
        self.say("How did it go?")
        return json.dumps(self.model.requests[-1]["messages"], ensure_ascii=False)

    def newest(self):
        return self.user.newest_change(self.chat)

    def get(self, change):
        return self.user.ok("GET", f"/v1/changes/{change['id']}")

    def items(self, change, **filters):
        return self.user.ok("GET", f"/v1/changes/{change['id']}/items", params={"limit": 1000, **filters})[
            "items"
        ]

    def post(self, change, action, **body):
        return self.user.post(f"/v1/changes/{change['id']}/{action}", json=body or None)

    def do(self, change, action, **body):
        response = self.post(change, action, **body)
        assert response.is_success, response.text
        return response.json()

    def start(self, change=None):
        change = change or self.newest()
        return self.do(change, "approve", digest=change["digest"])

    def ended(self, change):
        eventually(lambda: self.user.ok("GET", f"/v1/chats/{self.chat}")["status"] == "idle", 90)
        return self.get(change)

    def approve(self, change=None):
        return self.ended(self.start(change))

    def resume(self, change, **body):
        return self.ended(self.do(change, "resume", **body))

    def revise(self, change, **body):
        return self.do(change, "revise", digest=change["digest"], **body)

    def report(self, change):
        reply = self.user.get(f"/v1/changes/{change['id']}/report.xlsx").raise_for_status()
        return openpyxl.load_workbook(io.BytesIO(reply.content))

    def export(self, resource):
        [file] = self.say(f"/export {resource}").activities("file")
        return self.user.get(f"/v1/files/{file['id']}/content").raise_for_status().content
