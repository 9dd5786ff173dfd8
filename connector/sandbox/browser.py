"""What a browser meets: "Sign in with Speckle", and a page where the viewer would be."""

from dataclasses import dataclass
from html import escape

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from connector.sandbox.state import App, State, User, new_id, new_token


@dataclass(frozen=True)
class Consent:
    app: App
    user: User
    challenge: str


def _page(title: str, body: str) -> Response:
    return HTMLResponse(
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f"<title>{escape(title)}</title>"
        '<body style="font: 1rem/1.6 system-ui; max-width: 36rem; margin: 4rem auto">'
        f"<h1>{escape(title)}</h1>{body}</body></html>"
    )


async def viewer(_: Request) -> Response:
    return _page(
        "The sandbox has no viewer",
        "<p>On a real Speckle server, this link opens the model in 3D. The sandbox only stands "
        "in for Speckle's API, so that Wythe can be tried without an account.</p>",
    )


class SignIn:
    """It resembles OAuth, but has no `state`, and the challenge travels as plain text."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._codes: dict[str, Consent] = {}
        self._refresh_tokens: dict[str, Consent] = {}
        self.routes = [
            Route("/authn/verify/{app}/{challenge}", self.verify),
            Route("/auth/token", self.token, methods=["POST"]),
            Route("/auth/logout", self.logout, methods=["POST"]),
        ]

    async def verify(self, request: Request) -> Response:
        """The sandbox has no passwords: whoever reaches it may be any of its users."""
        app = self._state.apps.get(request.path_params["app"])
        if app is None:
            raise HTTPException(404, "The sandbox knows no such app.")
        user = self._state.users.get(request.query_params.get("user", "")) or self._state.signed_in
        if user is None:
            return self._chooser(app)
        code = new_id()
        self._codes[code] = Consent(app, user, request.path_params["challenge"])
        return RedirectResponse(f"{app.redirect_url}?access_code={code}", 302)

    def _chooser(self, app: App) -> Response:
        links = "".join(
            f'<li><a href="?user={user.id}">{escape(user.name)}</a></li>'
            for user in list(self._state.users.values())
        )
        refusal = f'<p><a href="{escape(app.redirect_url)}?denied=true">Deny</a></p>'
        return _page(f"Sign in to {app.name}", f"<p>Continue as:</p><ul>{links}</ul>{refusal}")

    async def token(self, request: Request) -> Response:
        body = await request.json()
        if "refreshToken" in body:
            consent = self._refresh_tokens.get(body["refreshToken"])
        else:
            consent = self._codes.pop(body.get("accessCode"), None)
            if consent and consent.challenge != body.get("challenge"):
                return JSONResponse({"err": "Code challenge mismatch."}, 401)
        if consent is None:
            return JSONResponse({"err": "Access code not found."}, 401)
        if (body.get("appId"), body.get("appSecret")) != (consent.app.id, consent.app.secret):
            return JSONResponse({"err": "Invalid app credentials."}, 401)
        refresh_token = new_token()
        self._refresh_tokens[refresh_token] = consent
        token = self._state.issue_token(consent.user, consent.app.scopes)
        return JSONResponse({"token": token, "refreshToken": refresh_token})

    async def logout(self, request: Request) -> Response:
        body = await request.json()
        if not body.get("token"):
            return JSONResponse({"err": "Invalid request"}, 400)
        self._state.tokens.pop(body["token"], None)
        self._refresh_tokens.pop(body.get("refreshToken"), None)
        return JSONResponse({"message": "You have logged out."})


routes = [
    Route("/", viewer),
    Route("/projects/{project}", viewer),
    Route("/projects/{project}/models/{models}", viewer),
]
