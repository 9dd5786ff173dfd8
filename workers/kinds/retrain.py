"""Train a classifier again, on its stored rows and any new ones."""

from typing import Any

from service import training
from service.runtime import Service
from workers.running import RunningJob


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request = training.Retraining.model_validate(job.row.request)
    return training.retrain(service, job.member, request, job.progress, job.record)
