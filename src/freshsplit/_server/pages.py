"""The routes for people. They need no script, and show what the API tells."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from freshsplit._model.refusals import ForbiddenError
from freshsplit._operations.contest import access, closing
from freshsplit._report import makeup
from freshsplit._server import failures, transfers
from freshsplit._server.forms import Predictions
from freshsplit._server.gate import Gate, Visit, Visiting, same
from freshsplit._server.layout import page
from freshsplit._views import contest, scores
from freshsplit._views import status as status_views
from freshsplit.errors import FreshsplitError

Text = Annotated[str, Form()]
Switch = Annotated[bool, Form()]

router = APIRouter(include_in_schema=False)


def _check_form(visit: Visiting, check: Text = "") -> None:
    if not same(check, visit.check):
        raise ForbiddenError("That form is not from this server.", "Load the page again.")


_own_form = [Depends(_check_form)]


@router.get("/")
def status(request: Request, visit: Visiting) -> Response:
    found = access.status(visit.contest, visit.holder)
    shown = {"status": found, "views": status_views, "mixes": list(makeup.mixes(found))}
    return page(request, "status.html", standing=_standing(visit), **shown)


@router.get("/download")
def download(visit: Visiting, format: str | None = None) -> Response:
    export = partial(access.export, visit.contest, visit.holder, format=format, with_reserve=True)
    return transfers.zipped(export)


@router.get("/leaderboard")
def leaderboard(request: Request, visit: Visiting) -> Response:
    boards = access.leaderboard(visit.contest, visit.holder)
    return page(request, "leaderboard.html", boards=boards, standing=_standing(visit), views=scores)


@router.get("/submit")
def submitting(request: Request, visit: Visiting) -> Response:
    return _submit_page(request, visit)


@router.post("/submit", dependencies=_own_form)
def submit(
    request: Request,
    visit: Visiting,
    file: UploadFile,
    name: Text = "",
    split: Text = "",
    dry_run: Switch = False,
) -> Response:
    typed: dict[str, Any] = {"name": name, "split": split}
    try:
        score = Predictions(file=file, name=name, split=split, dry_run=dry_run).scored(visit)
    except FreshsplitError as error:
        status_code, failure = failures.explain(request, error)
        return _submit_page(request, visit, status_code, failure=failure, **typed)
    return _submit_page(request, visit, told=scores.score(score), **typed)


@router.get("/close")
def about_to_close(request: Request, visit: Visiting) -> Response:
    access.require_keeper(visit.holder, "close the contest")
    found = closing.close(visit.contest.folder, force=False, dry_run=True)
    if not found.dry_run:
        return _go_to("leaderboard")
    return page(request, "close.html", closing=found, view=contest.entries(found))


@router.post("/close", dependencies=_own_form)
def close(visit: Visiting, force: Switch = False) -> Response:
    access.require_keeper(visit.holder, "close the contest")
    closing.close(visit.contest.folder, force, dry_run=False)
    return _go_to("leaderboard")


@router.get("/sign-in")
def signing_in(request: Request) -> Response:
    return page(request, "sign_in.html", failure=None)


@router.post("/sign-in")
def sign_in(request: Request, token: Text = "") -> Response:
    gate: Gate = request.app.state.gate
    if not (session := gate.session_for(token)):
        return page(request, "sign_in.html", 401, failure="That token is wrong or revoked.")
    response, is_secure = _go_to("./"), request.url.scheme == "https"
    response.set_cookie(gate.cookie, session, httponly=True, samesite="strict", secure=is_secure)
    return response


@router.post("/sign-out", dependencies=_own_form)
def sign_out(request: Request) -> Response:
    response = _go_to("sign-in")
    response.delete_cookie(request.app.state.gate.cookie)
    return response


def _submit_page(request: Request, visit: Visit, status_code: int = 200, **shown: Any) -> Response:
    found, standing = access.status(visit.contest, visit.holder), _standing(visit)
    allowed = access.may_score(visit.contest, visit.holder)
    shown = {"failure": None, "told": None, "name": "", "split": standing.scored} | shown
    values = {"status": found, "standing": standing, "splits": allowed}
    return page(request, "submit.html", status_code, **values, **shown)


def _standing(visit: Visit) -> Any:
    return access.standing(visit.contest, visit.holder)


def _go_to(path: str) -> Response:
    """Relative, so that it holds behind a proxy that adds a prefix."""
    return RedirectResponse(path, 303)
