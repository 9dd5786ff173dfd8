"""Signing in with Speckle. It resembles OAuth 2, but has no `state` and hashes no challenge."""

from dataclasses import dataclass, field
from urllib.parse import quote

from connector.speckle.client import Speckle
from models.errors import BadInput, Forbidden, NotSignedIn


@dataclass(frozen=True)
class Grant:
    token: str = field(repr=False)
    refresh_token: str | None = field(default=None, repr=False)  # a personal token has none


def consent_url(speckle: Speckle, app_id: str, challenge: str) -> str:
    return f"{speckle.url}/authn/verify/{quote(app_id, safe='')}/{challenge}"


def redeem(speckle: Speckle, app_id: str, app_secret: str, code: str, challenge: str) -> Grant:
    body = {"appId": app_id, "appSecret": app_secret, "accessCode": code, "challenge": challenge}
    try:
        reply = speckle.request("POST", "/auth/token", json=body, anonymous=True, repeatable=False)
    except (BadInput, Forbidden):
        raise NotSignedIn(
            "Speckle did not confirm the sign-in. Try again. If it keeps failing, Wythe's operator "
            "should check SPECKLE_APP_ID and SPECKLE_APP_SECRET."
        ) from None
    tokens = reply.json()
    return Grant(tokens["token"], tokens["refreshToken"])


def revoke(speckle: Speckle, grant: Grant) -> None:
    body = {"token": grant.token, "refreshToken": grant.refresh_token}
    speckle.request("POST", "/auth/logout", json=body, anonymous=True, repeatable=False)
