"""Values that arrive in the author's interface language, and what they mean."""

import re

LARGEST_NUMBER = 1e18  # above any building in cubic millimetres, and far from overflow


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_TRUE = _words(
    r"\.?t\.?|true|1|yes|ja|oui|s[íìi]|sim|tak|ano|igen|kyllä|да|はい|是|예"
    r"|exterior|außen|load-bearing element|tragende elemente?"
)
_FALSE = _words(
    r"\.?f\.?|false|0|no|nein|ne[ejim]?|non|não|nie|ei|нет|いいえ|否|아니[오요]"
    r"|interior|innen|non-load-bearing element|nicht ?tragende elemente?"
)
# Revit numbers them in this order.
_FUNCTIONS = {
    "interior": _words(
        r"0|int[eé]r[inr].*|innen.*|in[dn]?vendig.*|binnen.*|wewn.*|vnitřní|внутр.*|内.*|內.*|내.*"
    ),
    "exterior": _words(
        r"1|e[xs]t[eé]r[inr].*|au(ß|ss)en.*|u[dt]vendig.*|buiten.*|zewn.*|vnější|наружн.*|外.*|외.*"
    ),
    "foundation": _words(
        r"2|f(ou|o|u)nd[ae].*|gründung|cimentación|základ.*|фунд.*|基[礎础].*|기초"
    ),
    "retaining": _words(
        r"3|retaining|st[üøö]t.*|keer.*|soutènement|.*contenci?[oóç].*|подпорн.*|擁壁|挡土墙"
    ),
    "soffit": _words(r"4|soff?it.*|untersicht|laibung|sous-face"),
    "core shaft": _words(r"5|core.?shaft|.*schacht|.*skakt|.*gaine.*|コア.*|核心.*"),
}
_NOTHING = _words(
    r"-1|<?(none|keine?r?|ingen|geen|aucun\(?e?\)?|ningun[oa]|nessun[oa]|nenhuma?|brak|žádn[áýé]"
    r"|nincs|нет|なし|无|無|없음|by category|nach kategorie)>?"
    r"|main model|hauptmodell|hoofdmodel|hovedmodel|modèle principal|modell?o (principale?|base)"
)
_EXISTING = _words(
    r"\b(exist|eksist|esistent|bestand|bestaand|bestehend|vorhanden|befintlig|istniej|stávající"
    r"|существ|olemassa|stato di fatto)|既存|既設|现有|現有|기존"
)
_NEW = _words(r"\b(new|neu|nieuw|ny|nouve|nuev|nuov|nov[oa])")
_DEMOLISHED = _words(r"demolish|(to be )?demolished|abbruch|te slopen|nedrives|nedrivning")
_PRIMARY = _words(
    r"[(<]\s*(prim|princip|haupt|podstaw|główn|hlavní|основн|главн|メイン|主|기본)[^()<>]*[)>]"
)
_SYSTEM_PREFIX = re.compile(r"^\[[^\]]*\]\s*")
_TITLE = re.compile(r"(\s*:.*|\s+(?:[-–]\s+)?[^\W\d_]{3}.*)$", re.DOTALL)


def text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def name(value: object) -> str | None:
    """The text, unless it is a tool's word for nothing."""
    written = text(value)
    return written if written and not _NOTHING.fullmatch(written) else None


def number(value: str | float) -> float | None:
    if isinstance(value, bool):
        return None
    try:
        read = float(value)
    except ValueError:
        return None
    return read if abs(read) < LARGEST_NUMBER else None


def truth(value: object) -> bool | None:
    if _TRUE.fullmatch(text(value)):
        return True
    return False if _FALSE.fullmatch(text(value)) else None


def function(value: object) -> str | None:
    written = text(value)
    return next((key for key, words in _FUNCTIONS.items() if words.fullmatch(written)), None)


def code(value: object) -> str | None:
    """`21.20` out of `[NL-SfB]21.20:Walls`. A class with no digit, such as `Wall`, is no code."""
    written = _TITLE.sub("", _SYSTEM_PREFIX.sub("", text(value)[:200]))
    return written if any(letter.isdigit() for letter in written) else None


def scope(phase: object) -> str | None:
    """What a phase or status says: existing, demolished, or None for new work."""
    written = text(phase).replace("_", " ")
    if _DEMOLISHED.fullmatch(written):
        return "demolished"
    return "existing" if _EXISTING.search(written) and not _NEW.search(written) else None


def option(value: object) -> str | None:
    """An option's name. Its bare id does not say whether it is the primary one."""
    return None if text(value).isdigit() else name(value)


def option_in_set(value: object) -> str | None:
    """Revit writes `set : option` here, or its own word for the main model in any language."""
    written = text(value)
    return written if re.search(r"[:\d(<]", written) and name(written) else None


def is_primary(design_option: str) -> bool:
    return bool(_PRIMARY.search(design_option))
