"""Every request passes here, before its body is read: who sent it, and how large is it?"""

import hmac
import json
import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.middleware.base import RequestResponseEndpoint

from freshsplit._model.contest import Contest, Holder
from freshsplit._model.warnings import collected_warnings
from freshsplit._model.wire import WARNINGS
from freshsplit._server import failures
from freshsplit._store.tokens import digest_of, read_holder

STATIC = "/static"
_OPEN = ("/sign-in", "/docs", "/openapi.json")
"""They tell nothing of the ledger."""
_OPEN_BYTES, _MOST_WARNINGS, _LONGEST_WARNING = 2000, 8, 500
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' "
    "'unsafe-inline'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, contest: Contest, most_bytes: int) -> None:
        self.contest, self.most_bytes = contest, most_bytes
        self._secret = secrets.token_bytes(32)
        # A browser sends a cookie to every port of a host, so two servers need two names.
        self.cookie = f"freshsplit-{digest_of(str(contest.folder))[:8]}"

    async def __call__(self, request: Request, answer: RequestResponseEndpoint) -> Response:
        with collected_warnings() as warnings:
            request.state.warnings, request.state.visit = warnings, None
            try:
                response = self._turn_away(request) or await answer(request)
            except Exception as error:
                response = failures.respond(request, error)
        if warnings:
            some = [*dict.fromkeys(warnings)][:_MOST_WARNINGS]
            response.headers[WARNINGS] = json.dumps([each[:_LONGEST_WARNING] for each in some])
        response.headers.update(_HEADERS)
        if request.scope["path"] == "/docs":  # Swagger UI starts from a script in the page
            response.headers["Content-Security-Policy"] += "; script-src 'self' 'unsafe-inline'"
        return response

    def session_for(self, token: str) -> str | None:
        """A cookie holds no token, and is good until the server stops."""
        digest = digest_of(token.strip())
        is_known = read_holder(self.contest.folder, digest)
        return f"{digest}.{self._signature('session', digest)}" if is_known else None

    def _turn_away(self, request: Request) -> Response | None:
        path, length = request.scope["path"], request.headers.get("content-length", "0")
        if path in _OPEN or path.startswith(f"{STATIC}/"):
            is_small = int(length) <= _OPEN_BYTES and "transfer-encoding" not in request.headers
            return None if is_small else failures.too_large(request, _OPEN_BYTES)
        digest = self._digest(request)
        if not (holder := digest and read_holder(self.contest.folder, digest)):
            return failures.no_token(request)
        check = self._signature("form", digest)
        request.state.visit = Visit(self.contest, holder, self.most_bytes, check)
        return (
            failures.too_large(request, self.most_bytes) if int(length) > self.most_bytes else None
        )

    def _digest(self, request: Request) -> str:
        """The API takes no cookie, so that no other site can use it through a browser."""
        if failures.is_api(request):
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            return digest_of(token.strip()) if scheme.lower() == "bearer" else ""
        digest, _, signature = request.cookies.get(self.cookie, "").partition(".")
        return digest if same(signature, self._signature("session", digest)) else ""

    def _signature(self, purpose: str, digest: str) -> str:
        return hmac.new(self._secret, f"{purpose} {digest}".encode(), "sha256").hexdigest()


@dataclass(frozen=True)
class Visit:
    contest: Contest
    holder: Holder
    most_bytes: int
    check: str
    """A form has it, to show that it came from this server's page."""


def same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())


def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


Visiting = Annotated[Visit, Depends(_visit)]
