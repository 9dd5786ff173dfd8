import html
import json
import re
from dataclasses import replace

from connector.sandbox.building import DEMO_RATES, generate, revise
from connector.sandbox.wall_types import GABLE
from tests.needs import extra, shared
from tests.samples import add_graph, add_sample, graph_objects
from tests.service.fixtures import until

TABS = ("", "/plan", "/bill", "/walls", "/change", "/versions", "/review", "/handback", "/settings")
HOSTILE = "<script>alert(1)</script> \"'&{{7*7}}"


def crawl(visitor, start):
    """One page of each kind that can be reached by links, by its address."""
    pages, waiting, kinds = {}, [start], set()
    while waiting:
        link = visitor.base_url.join(waiting.pop())
        kind = re.sub(r"/\d+$", "", link.path), *sorted(set(link.params) - {"estimate"})
        if kind in kinds or not link.path.startswith(start) or link.port != visitor.base_url.port:
            continue
        kinds.add(kind)
        answer = visitor.get(link, follow_redirects=False)
        assert answer.status_code in (200, 303), link
        if "text/html" in answer.headers.get("content-type", ""):
            pages[str(link)] = answer.text
            found = re.findall(r'<a [^>]*?href="(.*?)"', answer.text)
            waiting += [link.join(html.unescape(href)) for href in found]
    return pages


def with_type(building, old, **changes):
    new = replace(old, **changes)
    walls = (replace(wall, type=new) if wall.type is old else wall for wall in building.walls)
    return replace(building, walls=tuple(walls))


def seen(name, step=0, code=None):
    return json.dumps([name, step, code])


def test_every_link_works_names_stay_text_and_invented_rates_say_so(team, wythe, visit, watched):
    team.publish(with_type(revise(generate(walls=100)), GABLE, name=HOSTILE))
    wythe.settled(team.owner, 2)
    owner = visit(team.owner)
    notice = owner.submit(f"{watched}/review/exclude", ticked=seen(HOSTILE), reason=HOSTILE).text
    assert "Excluded &#39;&lt;script&gt;" in notice

    pages = crawl(owner, watched)
    pages["type"] = owner.read(f"{watched}/review/type", name=HOSTILE)
    pages["walls"] = owner.read(f"{watched}/walls", type_name=HOSTILE, search=HOSTILE)
    assert len(pages) > 20
    for link, page in pages.items():
        assert "<script>" not in page, link
        assert "invented rates" in page, link
        assert not re.search(r">\s*(None|nan)\s*<", page), link
    assert "&lt;script&gt;alert(1)" in pages["walls"]


def test_a_real_model_without_rates_shows_quantities(team, wythe, visit):
    version = add_sample(team.sandbox, team.project, "gymzaal-speckleifc")
    model, owner = f"/projects/{team.project}/models/{version.model_id}", visit(team.owner)
    assert "not watched" in owner.read(model)
    trial = owner.submit(f"{model}/trial").url
    wythe.settled(team.owner, 1)
    page = owner.get(trial).text
    assert "The authored codes fit <strong>NL-SfB" in page
    assert '<option value="nl-sfb" selected>' in page
    assert "Nothing was published" in owner.read(model)
    assert "At risk, m²" in owner.read(f"{model}/review")
    assert len(crawl(owner, model)) > 15


def test_setting_up_remembers_the_trial_runs_rate_book(team, wythe, visit):
    version = team.publish(generate(walls=30))
    model, owner = f"/projects/{team.project}/models/{version.model_id}", visit(team.owner)
    owner.submit(f"{model}/trial", files={"rates_file": ("office.csv", DEMO_RATES.read_bytes())})
    wythe.settled(team.owner, 1)
    assert '<option value="office" selected>' in owner.get(f"{model}/setup").text


def test_walls_without_a_level_have_pages_too(team, wythe, visit):
    version = add_graph(team.sandbox, team.project, graph_objects("revit-v3-early-wall"))
    model, owner = f"/projects/{team.project}/models/{version.model_id}", visit(team.owner)
    owner.submit(f"{model}/watch")
    wythe.settled(team.owner, 1)
    assert len(crawl(owner, model)) > 12


def test_a_trial_with_a_new_rate_book_of_the_same_name_publishes_nothing(
    team, wythe, visit, watched
):
    dearer = DEMO_RATES.read_bytes().replace(b"2850", b"9850")
    visit(team.contributor).submit(f"{watched}/trial", files={"rates_file": ("office.csv", dearer)})
    first, trial = wythe.settled(team.owner, 2)
    assert float(trial["result"]["total"]) > float(first["result"]["total"])
    assert len(team.enriched()) == 1


def test_an_offices_code_list_is_uploaded_while_setting_up(team, wythe, visit, watched):
    codes = b"code,title\nEW,Exterior walls\nIW,Interior walls\n"
    visit(team.owner).submit(f"{watched}/trial", files={"system_file": ("ours.csv", codes)})
    assert wythe.settled(team.owner, 2)[-1]["result"]["system"] == "ours"


def test_a_failed_job_says_why_and_can_be_retried(team, wythe, visit, watched):
    add_graph(team.sandbox, team.project, graph_objects("revit-v2-floor"))
    job = wythe.settled(team.owner, 2)[-1]
    contributor, page = visit(team.contributor), f"/projects/{team.project}/jobs/{job['id']}"
    for path in (watched, page, f"/projects/{team.project}/jobs"):
        assert job["message"] in html.unescape(contributor.read(path))
    held = team.sandbox.faults.hold("objects")
    assert "data-live" in contributor.submit(f"{page}/retry").text
    assert "Cancelled by Contributor" in contributor.submit(f"{page}/cancel").text
    held.release()


def test_a_decision_reopens_with_another_make_up_and_shows_when_applied(
    team, wythe, visit, watched
):
    owner, building = visit(team.owner), generate(walls=100)
    owner.submit(f"{watched}/review/accept", only=seen(GABLE.name, code="213"))
    assert "not yet in the model" in owner.read(f"{watched}/review", show="decided")

    team.publish(with_type(building, GABLE, authored_code="213"))
    wythe.settled(team.owner, 2)
    until_shown(owner, f"{watched}/handback", "1 of 1 decided type")
    team.publish(with_type(building, GABLE, layers=GABLE.layers[:1]))
    until_shown(owner, f"{watched}/review", ">reopened<")


def until_shown(visitor, path, words):
    until(lambda: words in visitor.read(path), words)


def test_odd_input_gives_a_message_and_no_fault(team, visit, watched):
    owner, gable = visit(team.owner), seen(GABLE.name)
    forms = [
        ("review/accept", {}, "at least one"),
        ("review/accept", {"only": gable}, "no suggestion"),
        ("review/accept", {"only": "[1"}, "JSON"),
        ("review/accept", {"only": seen("a\0", -1, "213")}, "cannot be used"),
        ("review/correct", {"ticked": gable, "code": "wall"}, "not a code of BIM7AA"),
        ("review/exclude", {"ticked": gable, "reason": " "}, "give the reason"),
        ("review/split", {"ticked": gable, "by": "height", "limit_m": "x"}, "limit cannot"),
        ("review/undo", {"ticked": gable}, "no decision"),
        ("settings", {"vat_percent": "much"}, "VAT: &#39;much&#39; is not a number"),
        ("settings", {"rates": "a\0"}, "NUL"),
        ("trial", {"classifier": "x" * 500}, "1 to 100 characters"),
        ("baseline", {"baseline": "none"}, "baseline must be"),
    ]
    for form, fields, words in forms:
        answer = owner.submit(f"{watched}/{form}", **fields)
        assert answer.is_client_error, form
        assert words in answer.text, form
    not_ifc = owner.submit(f"{watched}/coded-ifc", files={"file": ("a.txt", b"a")})
    assert "Upload the IFC file" in not_ifc.text
    for query in ("page=999999", "estimate=x", "line=0", "since=x", "storey=x&by=x", "cause=x"):
        for tab in TABS:
            assert owner.get(f"{watched}{tab}?{query}").status_code < 500


def test_an_ifc_file_is_given_back_with_codes(team, wythe, visit):
    extra("ifc")
    version = add_sample(team.sandbox, team.project, "duplex-speckleifc")
    model, owner = f"/projects/{team.project}/models/{version.model_id}", visit(team.owner)
    owner.submit(f"{model}/trial")
    wythe.settled(team.owner, 1)
    upload = {"file": ("duplex.ifc", shared("ifc/duplex.ifc").read_bytes())}
    owner.submit(f"{model}/coded-ifc", files=upload, predicted="true")
    wythe.settled(team.owner, 2)
    link = re.search(r'href="([^"]*)">Download duplex coded.ifc', owner.read(f"{model}/handback"))
    assert "IFCCLASSIFICATIONREFERENCE" in owner.read(link[1])


def test_settings_come_back_as_saved_and_a_forecast_shows_beside_the_total(
    team, wythe, visit, watched
):
    owner, history = visit(team.owner), ["Project,Estimate,Actual"]
    history += [f"P{n},{n * 200_000},{n * 220_000 + n % 3 * 9_000}" for n in range(5, 45)]
    upload = {"file": ("past.csv", "\n".join(history).encode())}
    file = wythe.ok(team.owner, "POST", f"projects/{team.project}/files", files=upload)
    training = {"name": "past", "file_id": file["id"]}
    wythe.ok(team.owner, "POST", f"projects/{team.project}/forecasters", json=training)
    wythe.settled(team.owner, 2)

    markup = {"markup_name": "Risk", "markup_percent": "7,5", "markup_on": "subtotal"}
    owner.submit(
        f"{watched}/settings", rates="office", forecaster="past", publish_costs="never", **markup
    )
    job = wythe.settled(team.owner, 3)[-1]
    assert not job["result"]["costs_published"]
    assert job["result"]["forecast"]["headline"] in html.unescape(owner.read(watched))
    assert "Risk, 7.5% of" in owner.read(f"{watched}/bill")
    settings = owner.read(f"{watched}/settings")
    for kept in ('value="7.5"', '"subtotal" selected', '"past" selected', '"never" checked'):
        assert kept in settings
