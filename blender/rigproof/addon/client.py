"""Asks a rigproof service to verify a document."""

import gzip
import ipaddress
import json
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import bpy

from ..errors import UserError
from ..values import Json, to_json

_TIMEOUT = 90  # Seconds; the service gives up on a request after 60.


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would hand the token to another address."""

    def redirect_request(self, *_arguments: object) -> None:
        return None


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._url = url.strip().rstrip("/")
        self._token = token.strip()
        self._is_local = _is_loopback(_host(self._url))
        if not self._is_local and not getattr(bpy.app, "online_access", True):
            raise UserError(f"{self._url} is not on this computer. Turn on Preferences > System > Allow Online Access.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise UserError("The token in the add-on's preferences has characters that a token cannot have.")

    def verify(self, document: Json, target: str | None) -> Json:
        """The service's report. Raises UserError if there is none."""
        headers = {"Content-Type": "application/json", "Content-Encoding": "gzip", "Accept": "application/json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        query = f"?{urlencode({'target': target})}" if target else ""
        body = gzip.compress(to_json(document).encode(), compresslevel=1)
        opener = build_opener(_NoRedirects, ProxyHandler({} if self._is_local else None))
        try:
            with opener.open(Request(f"{self._url}/v1/verify{query}", body, headers), timeout=_TIMEOUT) as response:
                report = _parsed(response.read())
        except HTTPError as refusal:
            raise UserError(_explain(refusal)) from refusal
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", error)
            raise UserError(f"No answer from {self._url} ({reason}). Is `rigproof serve` running there?") from error
        if not {"ok", "compared", "issues", "causes"} <= report.keys():
            raise UserError(f"{self._url} answered, but not as a rigproof service does.")
        return report


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname
    except ValueError:
        pass
    raise UserError(f'The service in the add-on\'s preferences, "{url}", is not an http:// or https:// address.')


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _parsed(body: bytes) -> Json:
    try:
        value = json.loads(body)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _explain(refusal: HTTPError) -> str:
    if refusal.code == 401:
        return "The service wants a token, and did not get the right one. Set it in the add-on's preferences."
    return f"The service answered {refusal.code}: {_parsed(refusal.read()).get('detail', refusal.reason)}"
