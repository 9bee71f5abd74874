"""The pages of an HTTP JSON API. Only GET, only the declared origin, and no caller's text in a URL.

It uses urllib because importing httpx alone would spend the 200 ms that a read gives its checks.
"""

import os
import re
import time
from email.message import Message
from http.client import HTTPException, HTTPResponse
from string import punctuation
from typing import Any
from urllib import request
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from vaultkit.canon.providers.document import domains_in, parse, search
from vaultkit.canon.settings import Declaration
from vaultkit.errors import VaultError

_MOST_PAGES = 1000
_MOST_BYTES = 64 << 20
_REDIRECTS = (301, 302, 303, 307, 308)


def fetch_pages(name: str, source: Declaration) -> list[Any]:
    """Every page, or an error: a part of a list would show drift that is not there."""
    origin = _origin(source.http)
    opener = _opener(origin[0], source)
    deadline, room = time.monotonic() + source.timeout, _MOST_BYTES
    pages: list[Any] = []
    seen: set[str] = set()
    url: str | None = source.http
    if source.page:
        url = _with(source.http, source.page, _page_number(source.http, source))
    while url:
        if _origin(url) != origin:
            raise VaultError("io", "it leads to {}://{}:{}, another origin".format(*_origin(url)))
        if url in seen or len(seen) == _MOST_PAGES:
            raise VaultError("limit", f"its pages repeat, or pass the limit of {_MOST_PAGES}")
        seen.add(url)
        response, body = _get(opener, url, deadline, room)
        room -= len(body)
        if response.status in _REDIRECTS:
            url = urljoin(url, response.headers.get("Location", ""))
            continue
        pages.append(parse(body, source, "its reply"))
        url = _next_url(url, response.headers, pages[-1], name, source)
    return pages


def _opener(scheme: str, source: Declaration) -> request.OpenerDirector:
    """An opener that follows no redirect, which would carry the token along."""
    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPSHandler() if scheme == "https" else request.HTTPHandler())
    opener.addheaders = [("Accept", "application/json"), ("User-Agent", "vaultkit")]
    if source.token_env:
        token = os.environ.get(source.token_env, "").strip()
        # The error for an illegal header would quote it, token and all.
        if not (token and token.isascii() and token.isprintable()):
            raise VaultError("io", f"the environment variable {source.token_env} holds no token")
        opener.addheaders.append(("Authorization", f"Bearer {token}"))
    return opener


def _get(opener: request.OpenerDirector, url: str, deadline: float, room: int) -> tuple[HTTPResponse, bytes]:
    body, timeout = bytearray(), max(deadline - time.monotonic(), 0.001)
    try:
        with opener.open(quote(url, safe=punctuation), timeout=timeout) as response:
            if response.status >= 300 and response.status not in _REDIRECTS:
                raise VaultError("io", f"it answered {response.status} {response.reason}")
            while chunk := response.read1(1 << 16):
                body += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > room:
                    raise VaultError("limit", f"its replies pass the limit of {_MOST_BYTES >> 20} MB")
    except (OSError, HTTPException) as error:
        if isinstance(cause := getattr(error, "reason", error), TimeoutError):
            raise TimeoutError from error
        raise VaultError("io", f"the request to {urlsplit(url).hostname} failed: {cause}") from error
    return response, bytes(body)


def _next_url(url: str, headers: Message, page: Any, name: str, source: Declaration) -> str | None:
    if source.page:
        lists = (records for domain, records in domains_in(page, name, source).items() if domain != "meta")
        return _with(url, source.page, _page_number(url, source) + 1) if any(lists) else None
    following = search(page, source.next) if source.next else _next_link(headers)
    if not following:
        return None
    return _with(url, source.cursor, following) if source.cursor else urljoin(url, str(following))


def _next_link(headers: Message) -> str | None:
    links = re.findall(r"<([^<>]*)>([^<]*)", ",".join(headers.get_all("Link", [])))
    is_next = re.compile(r'\brel\s*=\s*(?:"[^"]*)?\bnext\b', re.IGNORECASE).search
    return next((url for url, about in links if is_next(about)), None)


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _page_number(url: str, source: Declaration) -> int:
    return int(dict(parse_qsl(urlsplit(url).query)).get(source.page, 1))


def _with(url: str, parameter: str, value: object) -> str:
    parts = urlsplit(url)
    others = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] != parameter]
    return parts._replace(query=urlencode([*others, (parameter, str(value))])).geturl()
