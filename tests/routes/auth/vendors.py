"""The claims that Entra ID, Okta and Keycloak put in their tokens, as their documentation lists them."""

import secrets
import uuid

TENANT, API_ID = "5b1f3c52-7a0e-4d6b-9c11-0e8f2a7d4c90", "c0a81e44-93d7-4f02-b6a5-71d2e9f3b8aa"


class EntraUser:
    """`sub` differs for each app registration. `oid` is the same in all of them."""

    def __init__(self):
        self.oid, self.subs = str(uuid.uuid4()), [secrets.token_urlsafe(32) for _ in range(2)]

    def _claims(self, sub, aud):
        return {"ver": "2.0", "tid": TENANT, "oid": self.oid, "uti": secrets.token_urlsafe(16)} | {
            "sub": sub,
            "aud": aud,
            "preferred_username": "mina@example.com",
        }

    def id_token(self):
        return self._claims(self.subs[0], "console") | {"email": "mina@example.com"}

    def access_token(self):
        return self._claims(self.subs[1], API_ID) | {"azp": "program", "scp": "access_as_user"}

    def v1_access_token(self):
        v1 = {"ver": "1.0", "iss": f"https://sts.windows.net/{TENANT}/", "aud": f"api://{API_ID}"}
        return self.access_token() | v1


class OktaUser:
    """`sub` is the user's ID in an ID token, and the login in an access token, where `uid` is the ID."""

    def __init__(self, login=None):
        self.subs = [f"00u{secrets.token_hex(9)[:17]}", login or f"{secrets.token_hex(4)}@example.com"]

    def id_token(self):
        return {"ver": 1, "jti": f"ID.{secrets.token_urlsafe()}", "sub": self.subs[0], "aud": "console"}

    def access_token(self):
        return {"ver": 1, "jti": f"AT.{secrets.token_urlsafe()}", "sub": self.subs[1], "aud": API_ID} | {
            "cid": "0oaprogram",
            "uid": self.subs[0],
            "scp": ["openid"],
        }


class KeycloakUser:
    """With the default mappers: roles are in the access token alone, whose audience is `account`."""

    def __init__(self):
        self.sub = str(uuid.uuid4())

    def id_token(self):
        return {"typ": "ID", "sub": self.sub, "aud": "console", "azp": "console", "sid": "session"}

    def access_token(self):
        roles = {"realm_access": {"roles": ["offline_access", "support"]}}
        return self.id_token() | {"typ": "Bearer", "aud": "account", "azp": "program"} | roles
