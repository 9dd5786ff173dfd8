"""Giving an IFC file back with classification references."""

from typing import Any

from service.handback import write_coded_ifc
from service.runtime import Service
from workers.running import RunningJob


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    job.progress("writing the file", 0.1)
    file, walls = write_coded_ifc(service, job.member, **job.row.request)
    return {"file_id": file.id, "name": file.name, "walls": walls}
