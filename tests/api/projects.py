"""A project that holds one of everything, each marked with a word of its own."""

import io
from contextlib import closing

from connector.sandbox.building import generate
from connector.sandbox.publishing import publish
from connector.speckle.client import Speckle

NAME = "office"


def schedule(word):
    rows = [
        f"{word} {kind} {number},{width},{code}"
        for kind, width, code in (("brick", 400, "213"), ("stud", 100, "224"))
        for number in range(6)
    ]
    return "\n".join(["Type,Width (mm),Code", *rows])


def finished_projects(word, count=12):
    rows = [f"{word} {at},{1000 * at},{1100 * at + at % 3 * 70},DKK" for at in range(1, count + 1)]
    return "\n".join(["Project,Estimate,Actual,Currency", *rows])


def furnish(team, wythe, project, owner, word):
    """The ids, under the names that routes give them."""

    def post(path, **body):
        return wythe.ok(owner, "POST", f"projects/{project}/{path}", json=body)

    def upload(text):
        file = {"file": (f"{word}.csv", io.BytesIO(text.encode()))}
        return wythe.ok(owner, "POST", f"projects/{project}/files", files=file)["id"]

    walls = upload(schedule(word))
    rates = upload(f"code,unit,rate,currency,description\n*,m2,100,DKK,{word}")
    post("rate-books", name=NAME, file_id=rates)
    post("code-lists", name=NAME, file_id=upload(f"Code,Title\nA,{word}\nB,Other"))
    post("data-sets", name=NAME, file_ids=[walls])
    post("histories", name=NAME, file_id=upload(finished_projects(word)))
    wythe.ok(owner, "PUT", f"projects/{project}/abbreviations", json={word: "concrete"})
    training = post("classifiers", name=NAME, file_ids=[walls])
    post("forecasters", name=NAME, history=NAME, method="linear")

    model = f"{word} model"
    with closing(Speckle(team.sandbox.url, owner.token)) as speckle:
        version = publish(speckle, project, model, generate(walls=30))
    url = team.url(model, project)
    watch = wythe.ok(owner, "POST", "watches", json={"url": url, "rates": NAME})
    jobs = wythe.settled(owner, 3)
    assert {job["state"] for job in jobs} == {"succeeded"}, jobs
    return {
        "project": project,
        "url": url,
        "model_id": version.model_id,
        "watch_id": watch["id"],
        "job_id": training["id"],
        "estimate_id": next(job["id"] for job in jobs if job["kind"] == "enrich"),
        "file_id": walls,
    }
