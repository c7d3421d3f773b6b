"""From settings and claims to a principal."""

import json

import pytest

from deskhand.core.errors import Forbidden, SetupError
from deskhand.routes.auth.claims import principal_of
from deskhand.settings import load_settings

GROUPS = {
    "ops": {"role": "admin", "channels": ["*"]},
    "acme admins": {"role": "admin", "channels": [1001]},
    "beta readers": {"role": "viewer", "channels": ["1002"]},
    "editors": {"role": "editor"},
    "gamma": {"channels": ["1003"]},
}
SOUND = {
    "ISSUER": "https://login.invalid",
    "CLIENT_ID": "deskhand",
    "ROLE_CLAIM": "realm_access.roles",
    "CHANNELS_CLAIM": "https://example.com/channels",
    "GROUPS": json.dumps(GROUPS),
}


@pytest.fixture
def config(tmp_path):
    def load(**changes):
        env = {f"DESKHAND_OIDC_{name}": value for name, value in (SOUND | changes).items()}
        return load_settings(env | {"DESKHAND_DATA_DIR": str(tmp_path)}).oidc

    return load


@pytest.mark.parametrize(
    ("claims", "role", "channels"),
    [
        ({"groups": ["ops"]}, "admin", None),
        ({"groups": "acme admins"}, "admin", {"1001"}),
        ({"groups": ["editors", "gamma", "beta readers", "unmapped"]}, "editor", {"1002", "1003"}),
        ({"groups": ["acme admins", "beta readers", "gamma"]}, "admin", {"1001"}),
        (
            {
                "realm_access": {"roles": ["x", "viewer"]},
                "https://example.com/channels": [7, "a/b", True, {}],
            },
            "viewer",
            {"7", "a/b"},
        ),
    ],
)
def test_no_channel_gets_a_higher_role_than_it_was_given(config, claims, role, channels):
    principal = principal_of({"sub": "mina"} | claims, config())
    assert (principal.user, principal.role, principal.channels) == ("oidc:mina", role, channels)


@pytest.mark.parametrize(
    "claims",
    [
        {},
        {"groups": ["editors"]},
        {"groups": ["gamma"]},
        {"groups": "not ops"},
        {"groups": {"ops": True}},
        {"role": "admin", "channels": ["*"]},
        {"groups": ["ops"], "sub": None},
        {"groups": ["ops"], "sub": "a\x00b"},
    ],
)
def test_what_no_claim_grants_is_denied(config, claims):
    with pytest.raises(Forbidden):
        principal_of({"sub": "mina"} | claims, config())


def test_an_email_names_a_user_only_once_it_is_verified(config):
    claims, by_email = {"email": "mina@example.com", "groups": ["ops"]}, config(USER_CLAIM="email")
    assert principal_of(claims | {"email_verified": True}, by_email).user == "oidc:mina@example.com"
    for unverified in ({}, {"email_verified": False}, {"email_verified": "false"}):
        with pytest.raises(Forbidden, match="verified"):
            principal_of(claims | unverified, by_email)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"ISSUER": ""}, "ISSUER"),
        ({"ISSUER": "http://login.invalid"}, "ISSUER"),
        ({"CLIENT_ID": ""}, "CLIENT_ID"),
        ({"CLIENT_ID": "", "AUDIENCE": "api", "CLIENT_SECRET": "s"}, "CLIENT_ID"),
        ({"CLIENTID": "x"}, "CLIENTID"),
        ({"SCOPES": "email"}, "SCOPES"),
        ({"SESSION_SECONDS": "1h"}, "SESSION_SECONDS"),
        ({"GROUPS": "ops=admin"}, "GROUPS"),
        ({"GROUPS": '{"ops": {"role": "root"}}'}, "GROUPS"),
        ({"GROUPS": "", "ROLE_CLAIM": ""}, "ROLE_CLAIM"),
        ({"GROUPS": "", "CHANNELS_CLAIM": ""}, "CHANNELS_CLAIM"),
    ],
)
def test_settings_that_cannot_work_are_refused_in_one_line(config, changes, named):
    with pytest.raises(SetupError, match=f"DESKHAND_OIDC_{named}") as caught:
        config(**changes)
    assert "\n" not in str(caught.value)
