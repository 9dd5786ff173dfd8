"""Score two versions of a classifier on the same unseen wall types."""

from typing import Any

from service.classifiers import compare_versions
from service.runtime import Service
from workers.running import RunningJob


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request = job.row.request
    numbers = request["first"], request["second"]
    return compare_versions(service, job.member, request["name"], numbers, job.progress)
