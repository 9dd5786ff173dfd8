def test_it(team, visit):
    v = visit(team.owner)
    assert "Harbour" in v.read("/")
    assert "No jobs" in v.read(f"/projects/{team.project}/jobs")
    assert v.get(f"/projects/{team.project}/jobs/x").status_code == 404
    assert v.submit("/sign-out").url.path == "/sign-in"
