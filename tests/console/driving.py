"""Uses the console as a person would: by roles and labels."""

import asyncio
import csv
import io
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from deskhand.core.identity import Principal
from deskhand.storage.credentials import Credentials
from deskhand.storage.database import Database
from tests.support.needs import ROOT, missing

PATIENCE = 45_000
PHONE = {"viewport": {"width": 375, "height": 720}, "is_mobile": True, "has_touch": True}
AXE = ROOT / "node_modules/axe-core/axe.min.js"


class Console:
    """`api` is a client of the same user. `faults` holds what no page may do."""

    def __init__(self, context, origin, api):
        context.set_default_timeout(PATIENCE)
        self.page, self.api, self.faults, self.origins = context.new_page(), api, [], [f"{origin}/"]
        context.expose_function("reportBreach", self._fault)
        context.add_init_script(
            "addEventListener('securitypolicyviolation',"
            " (event) => reportBreach(`${event.violatedDirective}: ${event.blockedURI}`))"
        )
        context.on("request", self._requested)
        self.page.on("pageerror", lambda error: self._fault(error.stack or error.message))
        self.page.on("console", self._logged)
        self.box = self.page.locator("#message")

    def _fault(self, text):
        self.faults.append(text)

    def _requested(self, request):
        if not request.url.startswith(tuple(self.origins)):
            self._fault(f"A request to another host: {request.url}")

    def _logged(self, message):
        # The browser logs every refused request, and some tests ask for those.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self._fault(message.text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def text(self, text):
        return self.page.get_by_text(text)

    def open(self, chat):
        self.page.goto(f"/?chat={chat}")
        expect(self.page.locator(".transcript, .greeting")).to_be_visible()
        return chat

    def send(self, text):
        self.box.fill(text)
        self.page.locator(".send:not(.stop)").click()

    def idle(self):
        expect(self.page.locator(".send:not(.stop)")).to_be_visible()

    def attach(self, name, text):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()}
        self.page.locator("#attach").set_input_files(file)

    def propose(self, channel, rows, **fields):
        """Opens a new chat in which a sheet of rules waits for approval, and returns its card."""
        chat = self.api.chat(channel, **fields)
        file = self.api.upload(chat, "rules.csv", sheet(rows))
        assert self.api.say(chat, "/import rules", files=[file["id"]]).ending == "success"
        self.open(chat)
        return self.page.locator(".change").first

    def axe(self):
        """What axe-core finds in the page as it stands, in light and in dark."""
        if not AXE.exists():
            missing("axe-core is not installed: run scripts/check-console")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        found = []
        for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
            self.page.emulate_media(color_scheme=scheme)
            violations = self.page.evaluate(
                "async (options) => (await axe.run(options)).violations",
                options | {"resultTypes": ["violations"], "preload": False},
            )
            found += [
                f"{scheme}, {each['id']} ({each['impact']}): {node['html'][:200]} {node['failureSummary']}"
                for each in violations
                for node in each["nodes"]
            ]
        self.page.emulate_media(color_scheme="light")
        return found


def sheet(rows, header=("Inquiry type", "Reply")):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def sign_in_link(server, user, role="editor"):
    """As `deskhand link` makes it, for any user."""
    db = Database(server.database_url)
    issuing = Credentials(db).issue("link", Principal(user=user, channels=None, role=role), 600)
    try:
        with ThreadPoolExecutor(1) as thread:
            return f"{server.url}/signin?token={thread.submit(asyncio.run, issuing).result()}"
    finally:
        db.close()
