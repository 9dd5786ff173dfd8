"""A job's estimate: working it out, and the row that keeps it."""

import pandas as pd

from models.costing.estimate import Estimate
from service.choices import Configuration
from service.coding import code_system, code_walls, price_walls
from service.runtime import Service
from service.tables import StoredEstimate
from workers.running import RunningJob


def estimate_walls(
    service: Service, job: RunningJob, walls: pd.DataFrame, chosen: Configuration, **made_from: str
) -> Estimate:
    job.progress("classifying", 0.6)
    system = code_system(service, chosen, walls)
    codes = code_walls(service, job.member, chosen, walls, system)
    job.progress("estimating", 0.7)
    return price_walls(service, chosen, walls, codes, system, **made_from, job=job.row.id)


def stored_estimate(
    job: RunningJob, model_id: str, model_name: str, chosen: Configuration, estimate: Estimate
) -> StoredEstimate:
    """The model's id is empty where the walls are of no Speckle model."""
    return StoredEstimate(
        job_id=job.row.id,
        project_id=job.row.project_id,
        model_id=model_id,
        model_name=model_name,
        configuration=chosen.model_dump(mode="json"),
        summary=estimate.summary(),
        content=estimate.to_bytes(),
    )
