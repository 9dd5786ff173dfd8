"""Every failure that a user can meet. The message says what happened and what to do about it."""


class WytheError(Exception):
    """Shown to the user as it is, so it never holds a token or a traceback."""


class BadInput(WytheError):
    """A file, model or request that cannot be used as it stands."""


class TooLarge(BadInput):
    """Input past one of the stated limits."""


class NotFound(WytheError):
    """It does not exist, or the caller may not know that it does."""


class NotSignedIn(WytheError):
    """The token is missing, or Speckle does not accept it."""


class Forbidden(WytheError):
    """The caller is known, and lacks the role or scope."""


class Conflict(WytheError):
    """Someone else was first, or the thing is in a state that does not allow this."""


class Unavailable(WytheError):
    """A passing fault: the same call may work later."""

    def __init__(self, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class RateLimited(Unavailable):
    """Refused before anything was done, so even a write can be sent again."""
