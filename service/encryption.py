"""Secrets that must be stored are stored encrypted, with a key that is not in the database."""

import base64
import hmac

from cryptography.fernet import Fernet, InvalidToken

from models.errors import BadInput
from service.settings import Settings


def encrypt(settings: Settings, secret: str) -> str:
    return _cipher(settings).encrypt(secret.encode()).decode()


def decrypt(settings: Settings, stored: str | None) -> str | None:
    """None if the key has changed. Every stored secret can be made anew."""
    try:
        return _cipher(settings).decrypt(stored or "").decode()
    except (InvalidToken, ValueError):
        return None


def _cipher(settings: Settings) -> Fernet:
    # Every process has the token already, so by default there is no key to hand round or lose.
    source = settings.secret_key or settings.speckle_token
    if source is None:
        raise BadInput("Set SPECKLE_TOKEN or WYTHE_SECRET_KEY: stored secrets need a key.")
    key = hmac.digest(source.get_secret_value().encode(), b"wythe stored secrets", "sha256")
    return Fernet(base64.urlsafe_b64encode(key))
