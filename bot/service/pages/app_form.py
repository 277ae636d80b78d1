"""What the operator says about the GitHub App to be created."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from bot.forges.github.manifest import WEBHOOK_ROUTE

_ORGANIZATION = re.compile(r"[A-Za-z0-9][\w-]{0,99}", re.ASCII)
_MAX_NAME_LENGTH = 100


@dataclass(frozen=True, slots=True)
class AppForm:
    public_url: str = ""
    name: str = "bbj-bot"
    organization: str = ""
    may_commit: bool = False
    store: bool = True

    @classmethod
    def read(cls, fields: Mapping[str, object]) -> Self:
        url, name, organization = (str(fields.get(key, "")).strip() for key in ("public_url", "name", "organization"))
        if url and "://" not in url:
            url = f"https://{url}"
        return cls(
            public_url=url.rstrip("/").removesuffix(WEBHOOK_ROUTE),
            name=name,
            organization=organization.removeprefix("@"),
            may_commit="may_commit" in fields,
            store=fields.get("keep") != "show",
        )

    def problems(self, github_api_url: str) -> dict[str, str]:
        """By the name of the field."""
        problems = {}
        if not _host(self.public_url):
            problems["public_url"] = "Give a web address such as https://bot.example.com, with no query or password."
        elif is_local(self.public_url) and not is_local(github_api_url):
            problems["public_url"] = "GitHub cannot reach this address. See “Trying it on a laptop” below."
        if not 0 < len(self.name) <= _MAX_NAME_LENGTH:
            problems["name"] = f"Give a name of up to {_MAX_NAME_LENGTH} characters."
        if self.organization and not _ORGANIZATION.fullmatch(self.organization):
            problems["organization"] = "Give the organization's login, as in its address on GitHub."
        return problems


def is_local(url: str) -> bool:
    host = _host(url) or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _host(url: str) -> str | None:
    """None unless it is the plain address of a web site."""
    try:
        parts = urlsplit(url)
        is_plain = parts.scheme in ("http", "https") and parts.port != 0 and not re.search(r"[\s?#@]", url)
    except ValueError:
        return None
    return parts.hostname if is_plain else None
