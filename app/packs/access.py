"""The parts of `pack.yaml` that say how to talk to the API: auth, paging and rate limits."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, ConfigDict, Field, JsonValue, field_validator, model_validator

from .routes import Template
from .section import Section

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_HEADER_VALUE = re.compile(r"[\x20-\x7e]+")
_RESERVED_HEADERS = {"host", "x-http-method", "x-http-method-override", "x-method-override"}
# A parameter must be followed by a domain of the pack's choosing, such as `.example.com`.
_CHANNEL_HOST = re.compile(r"https?://([\w.-]*\{[^{}/\s]+\})+[\w-]*(\.[A-Za-z0-9-]+)+\.[A-Za-z][\w-]*(:\d+)?")


def _header_name(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name) or name.lower() in _RESERVED_HEADERS:
        raise ValueError(f"{name!r} cannot be used as a header name")
    return name


def _base_url(text: str) -> str:
    try:
        url = urlsplit(text)
        reachable = url.hostname and url.port != 0
    except ValueError:
        # Its own message quotes the URL, which may hold a password.
        raise ValueError("the host or the port is not valid") from None
    per_channel = _CHANNEL_HOST.fullmatch(f"{url.scheme}://{url.netloc}")
    stray = re.search(r"[{}]", url.path if per_channel else text)
    if url.scheme not in ("http", "https") or not reachable or stray or re.search(r"\s", text):
        raise ValueError(
            "a base URL starts with https:// or http://, and has no spaces or braces, "
            "except in a subdomain such as https://{account}.example.com"
        )
    if url.query or url.fragment or "@" in url.netloc:
        raise ValueError("a base URL has no query, fragment or password; credentials go under auth")
    return Template(text).text


HeaderName = Annotated[str, AfterValidator(_header_name)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]


class _Secretive(Section):
    model_config = ConfigDict(hide_input_in_errors=True, coerce_numbers_to_str=True)


class Basic(_Secretive):
    username: str
    password: str = Field(default="", repr=False)


class OAuth2(_Secretive):
    grant: Literal["client_credentials", "authorization_code"]
    token_url: str
    authorize_url: str | None = None
    client_id: str
    client_secret: str | None = Field(default=None, repr=False)
    client_auth: Literal["body", "basic"] = "body"
    scopes: list[str] = Field(default=[])
    params: dict[str, str] = Field(default={})

    @field_validator("token_url", "authorize_url")
    @classmethod
    def _absolute(cls, url: str | None) -> str | None:
        if url is not None and (urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).netloc):
            raise ValueError("must be a URL that starts with https:// or http://")
        return url

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.grant == "authorization_code" and not self.authorize_url:
            raise ValueError("the authorization_code grant needs authorize_url")
        if self.grant == "client_credentials" and not self.client_secret:
            raise ValueError("the client_credentials grant needs client_secret")
        return self


class Credentials(_Secretive):
    """`headers` may stand beside `basic` or `oauth2`, for an API that wants a key and a token."""

    headers: dict[str, str] = Field(default={}, repr=False)
    basic: Basic | None = None
    oauth2: OAuth2 | None = None

    @field_validator("headers")
    @classmethod
    def _sendable(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            _header_name(name)
            if not _HEADER_VALUE.fullmatch(value.strip()):
                raise ValueError(f"the value of {name} must be one line of ASCII text, and not empty")
        return {name: value.strip() for name, value in headers.items()}

    @model_validator(mode="after")
    def _one_authorization(self) -> Self:
        by_hand = any(name.lower() == "authorization" for name in self.headers)
        if by_hand + (self.basic is not None) + (self.oauth2 is not None) > 1:
            raise ValueError("use only one of basic, oauth2 and an Authorization header")
        return self


class ChannelAccess(Credentials):
    """One channel's own credentials and base URL. Without credentials, it uses the environment's."""

    name: str | None = None
    url: BaseUrl | None = Field(default=None, repr=False)

    @model_validator(mode="after")
    def _needs_nobody(self) -> Self:
        if self.oauth2 and self.oauth2.grant != "client_credentials":
            raise ValueError("a channel's own oauth2 takes the client_credentials grant")
        if self.url and "{" in self.url:
            raise ValueError("a channel's own url has no parameters")
        return self

    @property
    def has_credentials(self) -> bool:
        return bool(self.headers or self.basic or self.oauth2)


class EnvironmentAuth(Credentials):
    """With `channels`, those are the only channels that the environment has."""

    channels: dict[str, ChannelAccess] = Field(default={})


class Auth(EnvironmentAuth):
    """An entry of `environments` replaces the other keys for that environment."""

    environments: dict[str, EnvironmentAuth] = Field(default={})

    def of(self, environment: str) -> EnvironmentAuth:
        return self.environments.get(environment, self)


class Paging(Section):
    """How to ask for the rest of a list. `next`, `more` and `total` are JMESPath into the reply."""

    style: Literal["none", "cursor", "page", "offset", "link", "url"]
    param: str | None = None
    next: str | None = None
    next_header: str | None = None
    more: str | None = None
    total: str | None = None
    total_header: str | None = None
    first: int = Field(default=1, ge=0)
    size_param: str | None = None
    size: int | None = Field(default=None, ge=1)
    send_in: Literal["query", "body"] = "query"
    send: dict[str, JsonValue] = Field(default={})
    max_pages: int = Field(default=25_000, ge=1)
    max_records: int = Field(default=250_000, ge=1)

    @field_validator("next", "more", "total")
    @classmethod
    def _expression(cls, text: str | None) -> str | None:
        try:
            if text is not None:
                jmespath.compile(text)
        except JMESPathError:
            raise ValueError(f"{text!r} is not a JMESPath expression") from None
        return text

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.style in ("cursor", "url") and not (self.next or self.next_header):
            where = f"where in the reply the next {self.style} is"
            raise ValueError(f"{self.style} paging needs next or next_header: {where}")
        if self.next_header and (self.next or self.style not in ("cursor", "url")):
            raise ValueError("next_header stands in place of next, with the style cursor or url")
        if (self.size is None) != (self.size_param is None):
            raise ValueError("size and size_param go together: give both or neither")
        return self

    @property
    def parameter(self) -> str:
        return self.param or self.style


class RateLimit(Section):
    """`per_minute` is our own pace. A 429 is honoured with or without it."""

    per_minute: float | None = Field(default=None, gt=0)
    reset_header: str = "x-ratelimit-reset"
    remaining_header: str = "x-ratelimit-remaining"
