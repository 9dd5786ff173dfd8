"""The browser's cookies, and the proof that a form was sent from one of Wythe's own pages."""

import hmac
from datetime import timedelta

from fastapi import Request, Response

from models.errors import BadInput, Forbidden

# Before sign-in it holds a key that opens no session, so that the sign-in form has a proof too.
SESSION = "wythe_session"
CHALLENGE = "wythe_challenge"


def read_cookie(request: Request, name: str) -> str:
    return request.cookies.get(_full_name(request, name), "")


def set_cookie(
    request: Request, response: Response, name: str, value: str, lifetime: timedelta
) -> None:
    response.set_cookie(
        _full_name(request, name),
        value,
        max_age=int(lifetime.total_seconds()),
        httponly=True,
        samesite="lax",  # "strict" would drop it on the way back from Speckle
        secure=_is_https(request),
    )


def clear_cookie(request: Request, response: Response, name: str) -> None:
    set_cookie(request, response, name, "", timedelta(0))


def form_proof(key: str) -> str:
    return hmac.new(key.encode(), b"form", "sha256").hexdigest()


async def check_form(request: Request) -> None:
    if request.method in ("GET", "HEAD"):
        return
    key = read_cookie(request, SESSION)
    is_ours = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    form = await request.form(max_fields=20_000)
    proof = str(form.get("proof", ""))
    if not (key and is_ours and proof.isascii() and hmac.compare_digest(proof, form_proof(key))):
        raise Forbidden("This form has expired or came from another site. Reload the page.")
    if any(isinstance(value, str) and "\0" in value for _, value in form.multi_items()):
        raise BadInput("A form cannot hold a NUL character.")


def _is_https(request: Request) -> bool:
    public_url = request.app.state.service.settings.public_url or ""
    behind_proxy = public_url.startswith(f"https://{request.url.hostname}")
    forwarded = request.headers.get("x-forwarded-proto") == "https"
    return request.url.scheme == "https" or forwarded or behind_proxy


def _full_name(request: Request, name: str) -> str:
    # Browsers let no other subdomain set a cookie with this prefix.
    return f"__Host-{name}" if _is_https(request) else name
