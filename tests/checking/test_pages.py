import re

import pytest

from tests import needs
from tests.checking.site import RATES, publish_flat, write_site_scan


@pytest.fixture
def laz(tmp_path):
    needs.extra("scan")
    return write_site_scan(tmp_path / "Week 12.laz")


def test_a_contributor_checks_a_model_and_sees_the_verdicts_on_the_plan(team, wythe, browse, laz):
    from playwright.sync_api import expect

    version = publish_flat(team)
    wythe.add_rates(team.project, RATES)
    page = browse(team.contributor)
    page.goto(f"/projects/{team.project}/scans")
    page.get_by_label("Point cloud").set_input_files(laz)
    page.get_by_role("button", name="Upload").click()
    page.locator("#check-rates").select_option("office")
    page.get_by_role("button", name="Check the model").click()
    expect(page.get_by_role("link", name="Open in Speckle")).to_be_visible(timeout=120_000)
    expect(page.get_by_text("Work in place")).to_be_visible()
    page.locator('g[data-layer="Moved"] path').click()
    expect(page.locator("#wall")).to_contain_text("moved 80 mm")
    page.goto(f"/projects/{team.project}/models/{version.model_id}/plan")
    page.get_by_role("link", name="Verdict").click()
    expect(page.locator('g[data-layer="Missing"] path')).to_have_count(1)


def test_found_walls_are_drawn_and_a_bad_cloud_says_why(team, wythe, visit, laz):
    owner, base = visit(team.owner), f"/projects/{team.project}/scans"

    def result_of(name, content):
        file_id = owner.submit(f"{base}/upload", files={"cloud": (name, content)}).url.params[
            "file"
        ]
        path = owner.submit(f"{base}/walls", file_id=file_id).url.path
        wythe.ended(team.owner, path.rpartition("/")[2])
        return path, visit(team.reviewer).read(path)

    path, page = result_of(laz.name, laz.read_bytes())
    assert len(re.findall("<path d=", page)) == 5
    assert owner.read(f"{path}/export", format="ttl").count("wythe:Wall") == 5
    assert "is empty" in result_of("empty.xyz", b"")[1]
    assert laz.name in visit(team.reviewer).read(base)
