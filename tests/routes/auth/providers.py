"""An OpenID provider in a process of its own, an issuer whose keys a test holds, and a plain browser."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import parse_qsl, urlsplit

import httpx2
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from tests.support.client import eventually


def query_of(url):
    return dict(parse_qsl(urlsplit(str(url)).query))


class Provider:
    """`oidc-provider-mock`. It takes any client and any user, and does not check PKCE."""

    def __init__(self, url, http):
        self.url, self.http = url, http

    def add_user(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def revoke(self, subject):
        self.http.post(f"/users/{subject}/revoke-tokens").raise_for_status()

    def authorize(self, url, subject):
        """Signs in at an authorize URL, and returns where the browser is sent back to."""
        assert url.startswith(self.url), url
        return self.http.post(url, data={"sub": subject} if subject else {"action": "deny"}).headers[
            "location"
        ]

    def jwt(self, subject, audience):
        asked = {
            "client_id": audience,
            "redirect_uri": f"{self.url}/",
            "scope": "openid",
            "nonce": time.time(),
        }
        url = httpx2.URL(f"{self.url}/oauth2/authorize", params=asked | {"response_type": "code"})
        code = query_of(self.authorize(str(url), subject))["code"]
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": asked["redirect_uri"]}
        return self.http.post("/oauth2/token", data=form, auth=(audience, "any")).json()["id_token"]


@contextmanager
def provider_process():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "oidc_provider_mock", "--host", "127.0.0.1", "--port", str(port)]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
        httpx2.Client(base_url=url, trust_env=False, timeout=30) as http,
    ):

        def answers():
            assert process.poll() is None, "the provider did not start"
            with suppress(httpx2.TransportError):
                return http.get("/jwks").is_success

        try:
            eventually(answers, 60)
            yield Provider(url, http)
        finally:
            process.kill()


def new_key(name):
    return RSAKey.generate_key(2048, {"kid": name})


class OwnIssuer:
    """For what a sound provider never does: wrong claims, a change of keys, an outage."""

    def __init__(self, key):
        self.keys, self.status, self.fetches, self.configuration, self.id_token = [key], 200, 0, {}, None

    def claims(self, **changes):
        claims = {"iss": self.url, "aud": "api", "sub": "mina", "exp": time.time() + 600} | changes
        return {name: value for name, value in claims.items() if value is not None}

    def sign(self, key=None, **changes):
        key = key or self.keys[0]
        return jwt.encode({"alg": "RS256", "kid": key.kid}, self.claims(**changes), key)

    def answer(self, method, path, headers, body):
        if path == "/token":
            self.asked = dict(parse_qsl(body)) | {"authorization": headers["Authorization"]}
            return 200, {"id_token": self.id_token}
        if path == "/keys":
            return 200, KeySet(self.keys).as_dict()
        self.fetches += 1
        endpoints = {"jwks_uri": "keys", "token_endpoint": "token", "authorization_endpoint": "authorize"}
        found = {name: f"{self.url}/{end}" for name, end in endpoints.items()}
        return self.status, found | {"issuer": self.url} | self.configuration


class Browser(httpx2.Client):
    """Keeps cookies, and sends `Origin` as the console's page would. It follows no redirect."""

    def __init__(self, server):
        super().__init__(base_url=server.url, trust_env=False, timeout=60)
        self.origin = {"Origin": server.url}

    def sign_in(self, provider, subject):
        return self.get(provider.authorize(self.get("/auth/login").headers["location"], subject))

    def new_chat(self):
        return self.post("/v1/chats", json={}, headers=self.origin).raise_for_status().json()["id"]


def shown_code(page):
    return re.search("<code>(.+)</code>", page.text)[1]
