"""An API that asks the OpenID provider whose token it got, and applies that person's own permissions."""

import json
from urllib.parse import parse_qsl

RULES = "/channels/{channel_id}/rules"


class Helpdesk:
    """Token requests pass through it, so that a test knows every token that must stay secret."""

    def __init__(self, provider):
        self.provider, self.tokens, self.grants, self.written = provider, set(), [], []

    def answer(self, method, path, headers, body):
        authorization = {"Authorization": headers.get("Authorization", "")}
        if path == "/token":
            self.grants.append(dict(parse_qsl(body)))
            reply = self.provider.http.post("/oauth2/token", data=self.grants[-1], headers=authorization)
            self.tokens |= {value for name, value in reply.json().items() if name.endswith("_token")}
            return reply.status_code, reply.json()
        reply = self.provider.http.get("/userinfo", headers=authorization)
        if not reply.is_success:
            return 401, {"error": "Sign in again."}
        person, desks = reply.json()["sub"], reply.json().get("desks", [])
        if path == "/channels":
            return 200, [{"id": desk, "name": f"Desk {desk}"} for desk in desks]
        if path.split("/")[2] not in desks or (method == "POST" and not reply.json().get("writes")):
            return 403, {"error": f"{person} may not do that."}
        if method == "POST":
            self.written.append((person, json.loads(body)["title"]))
            return 201, {"id": len(self.written), **json.loads(body)}
        # A careless API: it repeats the credential.
        return 200, [{"id": 0, "title": f"Read by {person}", "debug": authorization}]

    def pack(self, folder):
        oauth = {
            "grant": "authorization_code",
            "authorize_url": f"{self.provider.url}/oauth2/authorize",
            "token_url": f"{self.url}/token",
            "client_id": "helpdesk",
            "client_secret": "client-secret-of-the-helpdesk",
            "client_auth": "basic",
            "scopes": ["profile"],
        }
        config = {
            "name": "helpdesk",
            "environments": {"production": self.url, "shared": self.url},
            "auth": {"oauth2": oauth, "environments": {"shared": {"headers": {"x-key": "the-shared-key"}}}},
            "channel": {"id": "{channel_id}", "list": "GET /channels"},
            "allow": {"read": [f"GET {RULES}"], "write": [f"POST {RULES}"]},
        }
        (folder / "pack.yaml").write_text(json.dumps(config))
        return folder
