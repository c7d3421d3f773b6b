import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml

from deskhand.cli.pack import live
from tests.packs.making import openapi, write

PEOPLE = [{"uuid": f"u{n}", "name": f"Kim {n % 4}", "email": f"{n}@example.com"} for n in range(5)]
LIST, ONE = "GET /shops/{shop}/people", "GET /shops/{shop}/people/{id}"
PAGING = {"style": "url", "next_header": "Next-Page"}
RIGHT = {"items": "result.people", "paging": PAGING, "id": "uuid", "record": "person", "key": ["email"]}


class People(BaseHTTPRequestHandler):
    """Pages by a header in shop 1, fits one page in shop 2, and refuses shop 3."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        query, (shop, _, *uuid) = dict(parse_qsl(url.query)), url.path.split("/")[2:]
        people = [each for each in PEOPLE if query.get("email", each["email"]) == each["email"]]
        start = int(query.get("from", 0))
        end = start + int(query.get("limit", 2 if shop == "1" else 50))
        one = next((each for each in PEOPLE if [each["uuid"]] == uuid), None)
        self.send_response(403 if shop == "3" else 404 if uuid and not one else 200)
        if not uuid and end < len(people):
            self.send_header("Next-Page", f"{url.path}?from={end}")
        self.end_headers()
        reply = {"person": one} if uuid else {"errors": [], "result": {"people": people[start:end]}}
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture(scope="module")
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), People) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def check(tmp_path, url, capsys):
    def run(keys, channel="1"):
        config = {
            "name": "shop",
            "openapi": "spec.json",
            "environments": {"test": url},
            "channel": {"id": "{shop}"},
            "allow": {"read": [LIST, ONE]},
            "resources": {"people": {"list": LIST, "get": ONE, **keys}},
        }
        spec = openapi({LIST[4:]: {"get": {"parameters": [{"name": "limit", "in": "query"}]}}})
        write(tmp_path, {"pack.yaml": yaml.safe_dump(config), "spec.json": spec})
        status, text = live(tmp_path, {}, None, channel), "".join(capsys.readouterr())
        fixes = yaml.safe_load(text.split("\n\n")[2]) if "Set these keys" in text else None
        return status, text, fixes and fixes["resources"]["people"]

    return run


def test_one_run_prints_the_lines_that_make_a_wrong_pack_right(check):
    status, text, fixes = check({"key": ["name"]})
    assert (status, fixes) == (1, RIGHT)
    assert "2 of 5 records share their key with another, such as 'Kim 0'" in text
    assert check(fixes | {"find": {"email": "{email}"}}) == (
        0,
        "Read 1 resource in test: 0 errors, 0 warnings.\n",
        None,
    )


def test_paging_is_found_while_the_list_still_fits_one_page(check):
    status, _, fixes = check(RIGHT | {"paging": None}, "2")
    assert (status, fixes) == (0, {"paging": PAGING})


def test_a_look_up_that_the_api_ignores_is_reported(check):
    status, _, fixes = check(RIGHT | {"find": {"mail": "{email}"}})
    assert (status, fixes) == (1, {"find": {}})


@pytest.mark.parametrize(("channel", "says"), [("3", "403"), (None, "--channel ID")])
def test_what_cannot_be_read_is_an_error(check, channel, says):
    status, text, _ = check(RIGHT, channel)
    assert status == 1 and says in text
