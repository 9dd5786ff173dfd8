"""Train a new version of a forecaster."""

from typing import Any

from service import forecasts
from service.runtime import Service
from workers.running import RunningJob


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request = forecasts.ForecasterTraining.model_validate(job.row.request)
    return forecasts.train(service, job.member, request, job.progress, job.record)
