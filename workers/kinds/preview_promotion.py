"""Find the codes that would change if a version of a classifier were put in use."""

from typing import Any

from service.classifiers import preview_promotion
from service.data_sets import Sources
from service.runtime import Service
from workers.running import RunningJob


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request = job.row.request
    job.progress("classifying with both versions", 0.1)
    sources = Sources.model_validate(request["sources"])
    return preview_promotion(service, job.member, request["name"], request["number"], sources)
