"""What holds for a whole price list: its currency, price date and source."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from connector.files.headers import fold

_SIGNS = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "R$": "BRL", "US$": "USD"}
_SIGNS |= {"₹": "INR", "FR.": "CHF", "ZŁ": "PLN", "KČ": "CZK"}
# Signs that several currencies share. They can contradict a currency, but not name one.
_SHARED_SIGNS = {
    "$": "USD CAD AUD NZD MXN SGD HKD BRL ARS CLP COP",
    "KR": "DKK NOK SEK ISK",
    "¥": "JPY CNY",
}
_IN_TEXT = re.compile(
    r"[€£₹]|R\$|US\$|\b(?:EUR|USD|GBP|CHF|DKK|NOK|SEK|BRL|CAD|AUD|NZD|PLN|CZK|INR|JPY|CNY|ZAR"
    r"|MXN|AED)\b"
)
_EXCHANGE = re.compile(
    r"1 ?([A-Z]{3}) ?= ?(\d{1,9}(?:\.\d{1,12})?) ?([A-Z]{3}),? (?:on )?(\d{4}-\d\d-\d\d)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WITH_MONTH_NAME = re.compile(
    rf"(?:(\d\d?)[. -]+)?({'|'.join(_MONTHS)})[a-z]*[. -]+(?:(\d\d?),? )?(\d{{4}})", re.I
)
_YES = frozenset({"yes", "y", "true", "1", "x", "ja", "oui", "si", "sim", "sand", "waar", "wahr"})
_NO = frozenset(
    {"", "no", "n", "false", "0", "nej", "nee", "nein", "non", "nao", "falsk", "falsch"}
)


def read_currency(text: str) -> str:
    code = _SIGNS.get(text.strip().upper(), text.strip().upper())
    if not re.fullmatch(r"[A-Z]{3}", code):
        raise ValueError(f"'{text}' does not name one currency: write a code such as EUR or USD")
    return code


def currency_in(text: str) -> str | None:
    """The one currency that a title, header or price mentions."""
    found = {read_currency(sign) for sign in _IN_TEXT.findall(re.sub(r"[\d_]", " ", text))}
    return found.pop() if len(found) == 1 else None


def check_sign(price: str, currency: str) -> None:
    named = currency_in(price)
    shared = [codes for sign, codes in _SHARED_SIGNS.items() if sign in price.upper()]
    if named not in (None, currency) or any(currency not in codes for codes in shared):
        raise ValueError(f"'{price}' is not in {currency}, and currencies cannot be mixed")


def read_exchange(texts: Iterable[str], currency: str) -> dict[str, Decimal]:
    """What one unit of each other currency is worth in the book's."""
    worth = {}
    for text in texts:
        found = _EXCHANGE.fullmatch(" ".join(text.split()))
        if not found or not Decimal(found[2]) or currency not in (found[1], found[3]):
            raise ValueError(
                f"write the exchange rate '{text}' with its direction and date, "
                f"like 1 XYZ = 0.92 {currency} on 2026-01-31"
            )
        read_date(found[4])
        if found[3] == currency:
            worth[found[1]] = Decimal(found[2])
        else:
            worth[found[3]] = 1 / Decimal(found[2])
    return worth


def read_date(text: str) -> date:
    """A day, or the first day of a month or year."""
    if re.fullmatch(r"[3-6]\d{4}", text):  # a spreadsheet's count of days
        return date(1899, 12, 30) + timedelta(days=int(text))
    if named := _WITH_MONTH_NAME.fullmatch(text.strip()):
        month_number = _MONTHS.index(named[2].lower()) + 1
        text = f"{named[4]}-{month_number}-{named[1] or named[3] or 1}"
    parts = re.split(r"[-./]", re.split(r"[ T]", text.strip())[0])
    year_first = len(parts[0]) == 4
    try:
        year, *rest = map(int, parts if year_first else parts[::-1])
        if year < 1900 or len(rest) > 2:
            raise ValueError
        month, day = (*rest, 1, 1)[:2]
        if month > 12 and not year_first:
            month, day = day, month
        found = date(year, month, day)
    except (ValueError, OverflowError):
        raise ValueError(f"'{text}' is not a date: write it like 2026-01-31") from None
    if len(rest) == 2 and not year_first and "/" in text and month != day <= 12:
        raise ValueError(f"'{text}' may put the day or the month first: write it like 2026-01-31")
    return found


def read_yes(text: str) -> bool:
    if fold(text) not in _YES | _NO:
        raise ValueError(f"'{text}' is neither yes nor no")
    return fold(text) in _YES


def facts_in_title(file_name: str, title: str) -> dict[str, str]:
    """What the file's name and the rows above its header say."""
    facts = {"source": file_name, "currency": currency_in(title) or ""}
    patterns = {
        "price_date": r"(?i)(?:price date|data de preço)\s*:?\s*(\d[\d./-]*\d)",
        "region": r"(?i)\b(?:region|localidade)\s*:\s*(\S+(?: \S+)*)",
        "source": r"(?i)\bsource\s*:\s*(\S+(?: \S+)*)",
    }
    # Brazil's national list names no currency, and as CSV has its month only in the file's name.
    if "sinapi" in file_name.casefold() or "CUSTO DE COMPOSIÇÕES" in title:
        facts["currency"] = "BRL"
        if named := re.search(r"_([A-Z]{2})_(20\d\d)(0[1-9]|1[0-2])_", file_name):
            facts |= {"region": named[1], "price_date": f"{named[2]}-{named[3]}"}
    for fact, pattern in patterns.items():
        if found := re.search(pattern, title):
            facts[fact] = found[1]
    return facts
