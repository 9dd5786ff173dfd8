"""Give codes to the walls of an uploaded file, and keep the result as a file."""

from pathlib import Path
from typing import Any

from service import files
from service.classifiers import get_classifier, load_trained
from service.code_lists import get_abbreviations, system_for
from service.predictions import predict_file
from service.runtime import Service
from workers.running import RunningJob


def run(service: Service, job: RunningJob) -> dict[str, Any]:
    request, member = job.row.request, job.member
    system = system_for(service, member, request["system"]) if request["system"] else None
    asset = request["classifier"] and get_classifier(service, member, request["classifier"])
    with files.on_disk(service, files.get_file(service, member, request["file_id"])) as path:
        out = Path(path.parent, f"{path.stem} coded.{request['format']}")
        result = predict_file(
            path,
            out,
            system=system,
            trained=load_trained(service, asset.id) if asset else None,
            abbreviations=get_abbreviations(service, member),
            progress=job.progress,
        )
        job.record()
        with out.open("rb") as content:
            return result | {"file_id": files.store_file(service, member, out.name, content).id}
