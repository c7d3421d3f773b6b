"""Tokens of Entra ID, Okta and Keycloak pass as the manual's recipes set them up, or say what to change."""

import json
import re

import pytest
from joserfc.jwk import RSAKey

from deskhand.core.errors import Problem
from deskhand.routes.auth.claims import principal_of
from deskhand.settings.signin import read_oidc
from deskhand.upstream.auth.issuer import Issuer
from tests.routes.auth.providers import OwnIssuer, new_key
from tests.routes.auth.vendors import API_ID, TENANT, EntraUser, KeycloakUser, OktaUser
from tests.support.json_server import json_server
from tests.support.needs import ROOT

KEY, UNPUBLISHED = new_key("published"), new_key("unpublished")
# Keycloak publishes a key for encryption beside the one that signs.
ENCRYPTING = RSAKey.import_key(new_key("other").as_dict() | {"use": "enc", "alg": "RSA-OAEP"})
PATHS = {"Entra ID": f"/{TENANT}/v2.0", "Okta": "/oauth2/default", "Keycloak": "/realms/acme"}
entra, okta, keycloak = EntraUser(), OktaUser(), KeycloakUser()
ROLES, GROUPS = {"roles": ["support"]}, {"groups": ["Everyone", "support"]}
BY_GROUPS = {"GROUPS_CLAIM": "groups"}


def recipe(vendor):
    """The settings that the manual gives for a vendor."""
    page = (ROOT / "docs/operate/identity.md").read_text(encoding="utf-8")
    section = page.split(f"### {vendor}\n")[1].split("\n#")[0]
    return {k: v.strip("'") for k, v in re.findall(r"^export DESKHAND_OIDC_(\w+)=(.+)$", section, re.M)}


@pytest.fixture(scope="module")
def own():
    with json_server(OwnIssuer(KEY)) as running:
        running.keys.append(ENCRYPTING)
        running.root = running.url
        yield running


@pytest.fixture
def enter(own):
    async def run(vendor, claims, path=None, key=None, **changes):
        own.url = own.root + (PATHS[vendor] if path is None else path)
        own.configuration = {"jwks_uri": f"{own.root}/keys"}
        settings = recipe(vendor) | {"ISSUER": own.url, "CLIENT_ID": "console", "AUDIENCE": API_ID} | changes
        config = read_oidc({f"DESKHAND_OIDC_{name}": value for name, value in settings.items()})
        issuer = Issuer(own.url, "console", None)
        try:
            audience = "console" if claims["aud"] == "console" else config.audience
            return principal_of(await issuer.verify(own.sign(key, **claims), audience), config)
        finally:
            await issuer.aclose()

    return run


@pytest.mark.parametrize(
    ("vendor", "console", "program"),
    [
        ("Entra ID", entra.id_token() | ROLES, entra.access_token() | ROLES),
        ("Okta", okta.id_token() | GROUPS, okta.access_token() | GROUPS),
        (
            "Keycloak",
            keycloak.id_token() | {"realm_access": ROLES},
            keycloak.access_token() | {"aud": [API_ID, "account"]},
        ),
    ],
    ids=PATHS,
)
async def test_each_recipe_gives_one_person_the_same_grants_both_ways(enter, vendor, console, program):
    first, second = await enter(vendor, console), await enter(vendor, program)
    assert (first.role, first.channels) == (second.role, second.channels) == ("editor", None)
    assert first.is_same_person(second)
    someone_else = console | {"sub": "another", "oid": "another"}
    assert not second.is_same_person(await enter(vendor, someone_else))


@pytest.mark.parametrize(
    ("vendor", "claims", "options", "advice"),
    [
        ("Entra ID", entra.v1_access_token(), {}, "requestedAccessTokenVersion"),
        ("Entra ID", entra.access_token(), {"AUDIENCE": f"api://{API_ID}"}, "not its api://"),
        (
            "Entra ID",
            entra.v1_access_token() | {"aud": "00000003-0000-0000-c000-000000000000"},
            {"key": UNPUBLISHED},
            "Microsoft Graph",
        ),
        ("Entra ID", entra.id_token() | {"_claim_names": {"groups": "src1"}}, BY_GROUPS, "200 groups"),
        ("Entra ID", entra.id_token() | {"hasgroups": True}, BY_GROUPS, "200 groups"),
        ("Entra ID", entra.id_token() | {"groups": [TENANT]}, BY_GROUPS, "object ID"),
        ("Entra ID", entra.id_token(), BY_GROUPS, "groups claim under Token configuration"),
        ("Entra ID", entra.id_token(), {}, "app role"),
        ("Entra ID", entra.id_token() | ROLES, {"USER_CLAIM": "email"}, "Unset DESKHAND_OIDC_USER_CLAIM"),
        ("Entra ID", entra.id_token() | ROLES | {"oid": None, "tid": None}, {}, "`profile`"),
        ("Okta", okta.access_token(), {"path": "", "key": UNPUBLISHED}, "custom authorization server"),
        ("Okta", okta.access_token() | {"aud": "api://other"}, {}, "such as api://default"),
        ("Okta", okta.id_token(), {}, "Always"),
        ("Okta", okta.id_token() | {"groups": ["Everyone"]}, {}, "DESKHAND_OIDC_GROUPS"),
        ("Keycloak", keycloak.access_token(), {}, "Audience mapper"),
        ("Keycloak", keycloak.access_token() | {"aud": None}, {}, "Audience mapper"),
        ("Keycloak", keycloak.id_token(), {}, "Add to ID token"),
        ("Keycloak", keycloak.id_token() | {"groups": ["/support"]}, BY_GROUPS, "Full group path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_refusal_says_what_to_configure(enter, vendor, claims, options, advice):
    with pytest.raises(Problem) as refused:
        await enter(vendor, claims, **options)
    assert refused.value.status in (401, 403) and advice in refused.value.detail
    assert len(re.findall("[가-힣][.]", refused.value.detail.ko)) >= 2, "the advice is in Korean too"


async def test_too_many_groups_do_not_stop_someone_whom_other_claims_let_in(enter):
    claims = entra.id_token() | {"_claim_names": {"groups": "src1"}, "roles": ["viewer"], "desks": ["7"]}
    settings = BY_GROUPS | {"ROLE_CLAIM": "roles", "CHANNELS_CLAIM": "desks"}
    assert (await enter("Entra ID", claims, **settings)).channels == {"7"}


async def test_another_providers_oid_or_uid_is_not_taken_for_the_person(enter):
    """Elsewhere `oid` can be the organisation, and `uid` a field that its user edits."""
    groups = json.dumps({"support": {"role": "editor", "channels": ["*"]}})
    claims = {"aud": "console", "oid": "acme", "uid": "same"} | GROUPS
    one, two = [await enter("Okta", claims | {"sub": name}, path="", GROUPS=groups) for name in "ab"]
    assert not one.is_same_person(two)
