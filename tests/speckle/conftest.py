from contextlib import closing

import orjson
import pytest

from tests.speckle.fixtures import Project


@pytest.fixture
def project(sandbox, tmp_path):
    with closing(Project(sandbox, tmp_path / "cache")) as made:
        yield made


@pytest.fixture
def fetched(project):
    """The id of every object that is asked for, as often as it is."""
    ids = []

    def note(request):
        if "getobjects" in request.url.path:
            ids.extend(orjson.loads(orjson.loads(request.content)["objects"]))

    project.speckle._http.event_hooks["request"].append(note)
    return ids
