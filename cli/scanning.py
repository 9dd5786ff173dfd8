"""The geometry that `wythe scan simulate` is pointed at."""

from contextlib import closing
from pathlib import Path

from models.errors import BadInput
from models.measuring import Shape
from models.progress import Progress


def shapes_of(model: str, progress: Progress) -> list[Shape]:
    """`model` is the path of an IFC file or the address of a Speckle model."""
    if "://" in model:
        return _pulled(model, progress)
    from connector.files.ifc import read_shapes
    from connector.files.walls import is_ifc

    if not is_ifc(model):
        raise BadInput(f"{model} is neither an IFC file nor a Speckle model's address.")
    progress("reading the model", 0)
    return list(read_shapes(Path(model)))


def _pulled(url: str, progress: Progress) -> list[Shape]:
    from connector.speckle.addresses import parse_address
    from connector.speckle.projects import get_model, get_version
    from connector.speckle.source import pull
    from service.runtime import Service

    with Service() as service:
        speckle = service.speckle
        address = parse_address(url, speckle.url)
        if address.version_id:
            version = get_version(speckle, address.project_id, address.version_id)
        elif versions := get_model(speckle, address.project_id, address.model_id).newest:
            version = versions[0]
        else:
            raise BadInput("The model has no versions yet.")
        with closing(pull(speckle, version, service.settings.cache, progress)) as source:
            return list(source.meshes())
