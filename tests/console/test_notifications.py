"""The link of a notification, and the mark of an unread chat."""

import pytest
from playwright.sync_api import expect

from tests.changes.desk import running_desk
from tests.changes.job import Job, rules
from tests.console.driving import sign_in_link
from tests.features.notifications.receiver import receiving, settings_of, unread
from tests.support.client import eventually


@pytest.fixture(scope="module")
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture(scope="module")
def server_settings(receiver, tmp_path_factory):
    with running_desk() as desk:
        yield settings_of(desk, receiver, tmp_path_factory.mktemp("pack"))


# The server comes first: its API cannot start once Playwright holds the event loop.
def test_links_open_through_sign_in_and_a_chat_is_unread_until_opened(server, receiver, visit):
    job = Job(server, user=server.client("anna"), environment="production", title="Spring rules")
    link = receiver.wait(job.preview(rules(2))["id"]).split("\n")[-1]

    def follow(link, user, **options):
        console = visit(user, signed_in=False, **options)
        console.page.goto(link)
        expect(console.page.locator(".signin")).to_be_visible()
        console.page.goto(sign_in_link(server, user))
        return console

    expect(follow(link, "ben").button("Approve 2 changes")).to_be_enabled()
    listed = visit("anna", locale="ko-KR")
    mark = listed.page.get_by_role("link", name="Spring rules").get_by_role("img", name="읽지 않음")
    expect(mark).to_be_visible()
    assert (listed.axe(), unread(job.user)) == ([], [job.chat])

    expect(follow(f"/?chat={job.chat}", "anna").page.locator(".change")).to_be_visible()
    eventually(lambda: not unread(job.user))
    listed.page.evaluate("dispatchEvent(new Event('online'))")
    expect(mark).to_be_hidden()
