import pytest

from tests.docs.manual import PAGES, anchors, links
from tests.service.fixtures import ROOT


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return (ROOT / target).exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if not resolves(link)] == []


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in links("README.md")}
    assert {page.as_posix() for page in PAGES if page.parent.name == "docs"} <= linked
