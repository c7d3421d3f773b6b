"""One user's chat in a shop of its own, on the service in `crm/`."""

import io
from pathlib import Path

import openpyxl

from tests.changes.job import Job, book_of, counts, saved

CRM = Path(__file__).parent / "crm"


class Shop(Job):
    def __init__(self, server, crm, user=None):
        super().__init__(server, user=user)
        self.crm = crm

    def add(self, resource, **values):
        return self.crm.post(f"/api/{self.channel}/{resource}/", json=values).raise_for_status().json()

    def records(self, resource):
        found, page = [], f"/api/{self.channel}/{resource}/"
        while page:
            reply = self.crm.get(page).raise_for_status().json()
            found, page = found + reply["results"], reply["next"]
        return found

    def by_name(self, resource):
        return {record["name"]: record for record in self.records(resource)}

    def everything(self):
        return {name: self.records(name) for name in ("teams", "tags", "categories", "customers", "products")}

    def requests(self):
        """The requests that the service got since this was last called."""
        return self.crm.get("/requests").json()

    def undo(self):
        self.say("/undo")
        return counts(self.approve())

    def problems(self, change):
        """Each quarantined row's number, with its first problem."""
        items = self.items(change, status="quarantined")
        return {item["source"][0]["row"]: item["problems"][0] for item in items}


def rows_of(data):
    header, *rows = openpyxl.load_workbook(io.BytesIO(data)).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def workbook(**sheets):
    return saved(book_of(**sheets))


def edited(data, edits):
    """Changes the cells of an export. `edits` gives new values by row number and header."""
    book = openpyxl.load_workbook(io.BytesIO(data))
    header = [cell.value for cell in book.active[1]]
    for row, values in edits.items():
        for name, value in values.items():
            book.active.cell(row, header.index(name) + 1).value = value
    return saved(book)
