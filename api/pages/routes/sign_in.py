"""Signing in: with Speckle where an app is registered, else with a personal token."""

import re
import secrets
from datetime import timedelta
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Form, Request, Response

from api.callers import TheDoor, TheService
from api.pages import cookies
from api.pages.cookies import CHALLENGE, SESSION
from api.pages.rendering import redirect, render
from connector.speckle.sign_in import Grant, consent_url, redeem
from models.errors import BadInput, Forbidden, NotFound, NotSignedIn
from service import sessions
from service.runtime import Service

router = APIRouter()

TIME_TO_CONSENT = timedelta(minutes=10)


@router.get("/sign-in")
def sign_in_page(request: Request, service: TheService, next: str = "/") -> Response:
    return _page(request, service, next)


@router.post("/sign-in")
def sign_in_with_token(
    request: Request,
    service: TheService,
    door: TheDoor,
    token: Annotated[str, Form()] = "",
    next: Annotated[str, Form()] = "/",
) -> Response:
    if _app(service):
        raise BadInput("This installation takes no personal tokens. Sign in with Speckle.")
    try:
        door.person(token.strip())
    except NotSignedIn:
        raise BadInput(
            "Speckle does not accept that token. It may be mistyped or revoked."
        ) from None
    return _admit(request, service, Grant(token.strip()), next)


@router.get("/sign-in/speckle")
def ask_speckle(request: Request, service: TheService, next: str = "/") -> Response:
    app = _app(service)
    if app is None:
        raise NotFound("No Speckle app is registered here. Sign in with a personal token.")
    challenge = secrets.token_hex(24)
    response = redirect(request, consent_url(service.speckle, app[0], challenge))
    # Speckle sends no state back, so only this cookie ties its answer to this browser.
    kept = f"{challenge}.{quote(_own_path(next), safe='')}"
    cookies.set_cookie(request, response, CHALLENGE, kept, TIME_TO_CONSENT)
    return response


@router.get("/auth/callback")
def back_from_speckle(
    request: Request, service: TheService, door: TheDoor, access_code: str = ""
) -> Response:
    challenge, _, kept = cookies.read_cookie(request, CHALLENGE).partition(".")
    app, wanted = _app(service), unquote(kept)
    try:
        if not access_code:
            raise NotSignedIn("You did not give Wythe access in Speckle, so you are not signed in.")
        if not (app and challenge):
            raise NotSignedIn("That sign-in took too long or began in another browser. Try again.")
        grant = redeem(service.speckle, *app, access_code, challenge)
        door.person(grant.token)  # tells at once of an app that lacks a scope
        response = _admit(request, service, grant, wanted)
    except (NotSignedIn, Forbidden) as refusal:
        response = _page(request, service, wanted, str(refusal))
    cookies.clear_cookie(request, response, CHALLENGE)
    return response


@router.post("/sign-out")
def sign_out(request: Request, service: TheService) -> Response:
    sessions.close_session(service, cookies.read_cookie(request, SESSION))
    response = redirect(request, "/sign-in")
    cookies.clear_cookie(request, response, SESSION)
    return response


def _admit(request: Request, service: Service, grant: Grant, wanted: str) -> Response:
    """Always under a new key, so that a key planted before sign-in is worth nothing."""
    sessions.close_session(service, cookies.read_cookie(request, SESSION))
    key = sessions.open_session(service, grant)
    response = redirect(request, _own_path(wanted))
    cookies.set_cookie(request, response, SESSION, key, sessions.LIFETIME)
    return response


def _page(request: Request, service: Service, wanted: str, problem: str | None = None) -> Response:
    key = cookies.read_cookie(request, SESSION)
    new_key = None if key else sessions.new_key()
    response = render(
        request,
        "sign_in.html",
        401 if problem else 200,
        has_app=_app(service) is not None,
        next=_own_path(wanted),
        problem=problem,
        proof=cookies.form_proof(new_key or key),
    )
    if new_key:
        cookies.set_cookie(request, response, SESSION, new_key, sessions.LIFETIME)
    return response


def _app(service: Service) -> tuple[str, str] | None:
    app_id, secret = service.settings.speckle_app_id, service.settings.speckle_app_secret
    return (app_id, secret.get_secret_value()) if app_id and secret else None


def _own_path(wanted: str) -> str:
    """Browsers read //host and /\\host as another site, and pass over tabs and line breaks."""
    return wanted if re.fullmatch(r"/(?!/)[!-\[\]-~]{0,2000}", wanted) else "/"
