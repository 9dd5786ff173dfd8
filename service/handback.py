"""The way back to the authoring tool, which an enriched version does not reach."""

from pathlib import Path
from tempfile import TemporaryDirectory

from connector.files.code_lists import revit_code_file
from connector.files.tables import write_table
from models.classification.type_sheet import type_sheet
from models.errors import BadInput
from service import files
from service.access import Member
from service.estimates import get_estimate
from service.jobs import queue_job
from service.rate_books import TableFormat
from service.review import open_review
from service.runtime import Service
from service.tables import Job, StoredFile


def export_type_sheet(
    service: Service, member: Member, estimate_id: str, format: TableFormat
) -> bytes:
    review = open_review(service, member, estimate_id)
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, f"types.{format}")
        write_table(type_sheet(review.walls, review.codes, review.rows, review.system), path)
        return path.read_bytes()


def export_revit_codes(service: Service, member: Member, estimate_id: str) -> bytes:
    return revit_code_file(open_review(service, member, estimate_id).system)


def request_coded_ifc(
    service: Service, member: Member, estimate_id: str, file_id: str, *, predicted: bool = False
) -> Job:
    """Predicted codes are left out unless asked for."""
    issued = get_estimate(service, member, estimate_id)
    if not files.get_file(service, member, file_id).name.lower().endswith(".ifc"):
        raise BadInput("Upload the IFC file that this model was imported from.")
    _codes_to_add(service, member, issued.id, predicted)
    request = {"estimate_id": issued.id, "file_id": file_id, "predicted": predicted}
    return queue_job(service, member, "code_ifc", request, model_id=issued.model_id)


def write_coded_ifc(
    service: Service, member: Member, estimate_id: str, file_id: str, predicted: bool
) -> tuple[StoredFile, int]:
    """The new file, and the number of walls that got a code."""
    from connector.files.ifc import add_classification  # needs the ifc extra

    codes = _codes_to_add(service, member, estimate_id, predicted)
    review = open_review(service, member, estimate_id)
    guessed = set(review.walls.element_id[review.codes.origin == "predicted"])
    with files.on_disk(service, files.get_file(service, member, file_id)) as path:
        coded = path.with_stem(f"{path.stem} coded")
        count = add_classification(path, coded, codes, review.system, guessed)
        with coded.open("rb") as content:
            return files.store_file(service, member, coded.name, content), count


def _codes_to_add(
    service: Service, member: Member, estimate_id: str, predicted: bool
) -> dict[str, str]:
    review = open_review(service, member, estimate_id)
    wanted = review.codes.code.notna() & (predicted or review.codes.origin != "predicted")
    if not wanted.any():
        raise BadInput("No code is reviewed or authored yet. Review some, or include predictions.")
    return dict(zip(review.walls.element_id[wanted], review.codes.code[wanted], strict=True))
