"""Reading the Markdown pages."""

import re
import shlex

from tests.service.fixtures import ROOT

PAGES = sorted(path.relative_to(ROOT) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def commands(page, language="sh"):
    """The arguments of each `wythe` command in the page's blocks of that language."""
    blocks = [block for tag, block in _BLOCK.findall(text_of(page)) if tag == language]
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if re.match(r" *wythe ", line)]


def links(page):
    """Those that stay in the repository."""
    prose = re.sub(r"`[^`\n]*`", "", _BLOCK.sub("", text_of(page)))
    return [to for to in re.findall(r"\]\(([^)\s]+)\)", prose) if not re.match(r"\w+:", to)]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", _BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
