"""What is particular to the tokens of Entra ID, Okta and Keycloak: who a person is, and what to configure."""

from typing import Any, Literal

from ...core.phrases import Phrase

Claims = dict[str, Any]
Vendor = Literal["entra", "okta", "keycloak"]

_GRAPH = ("00000003-0000-0000-c000-000000000000", "https://graph.microsoft.com")


def vendor_of(claims: Claims) -> Vendor | None:
    """Tells the vendor by the token's shape, since each lets a company use a host name of its own."""
    if "uti" in claims or {"oid", "tid"} <= claims.keys():
        return "entra"
    if str(claims.get("jti")).startswith(("ID.", "AT.")) or {"uid", "cid"} <= claims.keys():
        return "okta"
    return "keycloak" if "/realms/" in str(claims.get("iss")) else None


def person_id(claims: Claims) -> str | None:
    """Returns the ID that is the same in all of a person's tokens, where their `sub` is not.

    Other providers' `oid` and `uid` are not read: there they can name an organisation, or be edited.
    """
    in_okta = claims.get("uid") if "cid" in claims else None
    found = {"entra": claims.get("oid"), "okta": in_okta or claims.get("sub")}.get(vendor_of(claims) or "")
    return found if isinstance(found, str) and found.isprintable() and 0 < len(found) < 256 else None


def token_advice(claims: Claims, wrong_claim: str | None) -> Phrase | None:
    """Says what to configure for a token that was refused. `claims` are unverified, so none is quoted."""
    match vendor_of(claims):
        case "entra" if claims.get("aud") in _GRAPH:
            return Phrase(
                "It is for Microsoft Graph. Ask Entra ID for a scope of the application that stands for "
                "Deskhand's API.",
                "Microsoft Graph용 토큰입니다. Entra ID에 Deskhand API용 앱의 범위를 요청해 주세요.",
            )
        case "entra" if claims.get("ver") == "1.0" and wrong_claim in ("iss", "aud"):
            return Phrase(
                "It is a version 1 token. In the manifest of the API's application, set "
                "requestedAccessTokenVersion to 2, and use the issuer that ends in /v2.0.",
                "버전 1 토큰입니다. API 애플리케이션의 매니페스트에서 requestedAccessTokenVersion을 2로 "
                "설정하고, /v2.0으로 끝나는 발급자를 사용해 주세요.",
            )
        case "entra" if wrong_claim == "aud":
            return Phrase(
                "DESKHAND_OIDC_AUDIENCE must be the API's client ID in Entra ID, and not its api:// address.",
                "DESKHAND_OIDC_AUDIENCE에는 api:// 주소가 아니라 API의 클라이언트 ID를 넣어야 합니다.",
            )
        case "okta" if "cid" in claims and "/oauth2/" not in str(claims.get("iss")):
            return Phrase(
                "Only Okta can verify the access tokens of its org authorization server. Get the token from "
                "a custom authorization server, and make that server DESKHAND_OIDC_ISSUER.",
                "Okta 조직 인증 서버의 액세스 토큰은 Okta만 검증할 수 있습니다. 사용자 지정 인증 서버에서 "
                "토큰을 받고, 그 서버를 DESKHAND_OIDC_ISSUER로 설정해 주세요.",
            )
        case "okta" if wrong_claim == "aud":
            return Phrase(
                "Send an access token, and set DESKHAND_OIDC_AUDIENCE to the audience of Okta's "
                "authorization server, such as api://default.",
                "액세스 토큰을 보내고, DESKHAND_OIDC_AUDIENCE를 Okta 인증 서버의 Audience 값"
                "(예: api://default)으로 설정해 주세요.",
            )
        case "keycloak" if wrong_claim == "aud":
            return Phrase(
                "In Keycloak, give the client an Audience mapper that adds DESKHAND_OIDC_AUDIENCE's value.",
                "Keycloak에서 클라이언트에 DESKHAND_OIDC_AUDIENCE 값을 넣는 Audience 매퍼를 추가해 주세요.",
            )
    return None


def missing_claim_advice(claims: Claims, name: str) -> Phrase | None:
    """Says how to get the claim `name`, which holds groups, roles or channels, into the token."""
    match vendor_of(claims):
        case "entra" if name == "groups" and ("_claim_names" in claims or "hasgroups" in claims):
            return Phrase(
                "Entra ID leaves it out for anyone in more than 200 groups. Use app roles with "
                "DESKHAND_OIDC_GROUPS_CLAIM=roles, or send only the groups assigned to the application.",
                "Entra ID는 그룹이 200개를 넘는 사용자에게는 이 클레임을 보내지 않습니다. 앱 역할과 "
                "DESKHAND_OIDC_GROUPS_CLAIM=roles를 쓰거나, 애플리케이션에 할당된 그룹만 보내게 해 주세요.",
            )
        case "entra" if name == "groups":
            return Phrase(
                "In Entra ID, add the groups claim under Token configuration.",
                "Entra ID의 토큰 구성에서 그룹 클레임을 추가해 주세요.",
            )
        case "entra" if name == "roles":
            return Phrase(
                "In Entra ID, assign an app role of the application that the token is for.",
                "Entra ID에서 토큰 대상 애플리케이션의 앱 역할을 할당해 주세요.",
            )
        case "okta":
            return Phrase(
                "In Okta, add it to a custom authorization server: for access tokens, and with Always for "
                "ID tokens. The org authorization server sends groups only with the scope `groups`.",
                "Okta의 사용자 지정 인증 서버에서 액세스 토큰과 ID 토큰(Always)에 이 클레임을 추가해 주세요. "
                "조직 인증 서버는 `groups` 범위를 요청해야 그룹을 보냅니다.",
            )
        case "keycloak":
            return Phrase(
                "In Keycloak, its mapper needs both Add to ID token and Add to access token.",
                "Keycloak에서 해당 매퍼의 Add to ID token과 Add to access token을 모두 켜 주세요.",
            )
    return None


def unknown_groups_advice(claims: Claims, name: str) -> Phrase | None:
    """Says how the vendor spells the groups in the claim `name`, none of which the settings know."""
    match vendor_of(claims):
        case "entra" if name == "groups":
            return Phrase("Entra ID names a group by its object ID.", "Entra ID는 그룹을 개체 ID로 보냅니다.")
        case "keycloak" if name == "groups":
            return Phrase(
                "With Full group path on, Keycloak names a group like /support.",
                "Full group path가 켜져 있으면 Keycloak은 그룹을 /support처럼 보냅니다.",
            )
    return None
