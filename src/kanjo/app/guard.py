"""Who may ask the server what."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def guard(app: Flask, token: str | None) -> None:
    """The pages hold no data. All of it comes through /api, which only the pages themselves can call."""

    @app.before_request
    def refuse_strangers() -> None:
        # Another site can point a name of its own at 127.0.0.1. It would not know a token, though.
        if not token and not is_loopback(urlsplit(f"//{request.host}").hostname):
            abort(403, "open this server as localhost, or start it with --token")
        if request.endpoint in ("static", "page"):
            return
        # A browser lets another site add a header only if the server allows it, and this one never does.
        if "X-Kanjo" not in request.headers:
            abort(403, "a request needs the header X-Kanjo")
        if not token and request.origin not in (None, request.host_url.rstrip("/")):
            abort(403, "requests from other sites are refused")
        given = request.headers.get("Authorization", "").encode()
        if token and not hmac.compare_digest(given, f"Bearer {token}".encode()):
            abort(401, "the token is missing or wrong")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
