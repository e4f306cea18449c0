"""A template as a response, with what every page shows."""

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from freshsplit._report.html import templates

_TEMPLATES = templates("freshsplit._server")


def page(request: Request, template: str, status_code: int = 200, /, **values: object) -> Response:
    shared = {"visit": request.state.visit, "warnings": request.state.warnings}
    html = _TEMPLATES.get_template(template).render(shared | values, path=request.scope["path"])
    return HTMLResponse(html.encode(errors="backslashreplace"), status_code)
