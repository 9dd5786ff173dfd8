"""Train a new version of a classifier."""

from typing import Any

from service import training
from service.runtime import Service
from workers.running import RunningJob


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request = training.Training.model_validate(job.row.request)
    return training.train(service, job.member, request, job.progress, job.record)
