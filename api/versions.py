"""The routes that everything in the registry has: list, promote, roll back, delete and lend."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Body, Path, Query

from api.callers import Contributor, Owner, Reviewer, TheDoor, TheService, Token
from api.shapes import AssetOut
from service import registry
from service.registry import Kind
from service.tables import Asset

Number = Annotated[int, Path(ge=1, le=10**9, description="The version's number.")]


def asset_out(asset: Asset, *, in_use: bool = True) -> AssetOut:
    return AssetOut.model_validate(asset).model_copy(update={"in_use": in_use})


def assets_out(versions: Sequence[Asset]) -> list[AssetOut]:
    in_use = registry.ids_in_use(versions)
    return [asset_out(version, in_use=version.id in in_use) for version in versions]


def versions_router(kind: Kind, path: str, tag: str) -> APIRouter:
    router = APIRouter(prefix=f"/api/v1/projects/{{project}}/{path}", tags=[tag])
    noun = kind.name.lower()

    @router.get("", name=f"list_{noun}_versions")
    def list_versions(
        service: TheService, member: Reviewer, name: str | None = None
    ) -> list[AssetOut]:
        """Every version, or those of one name, newest first."""
        return assets_out(registry.list_versions(service, member, kind, name))

    @router.post("/{name}/versions/{number}/promote", name=f"promote_{noun}")
    def promote(service: TheService, member: Contributor, name: str, number: Number) -> AssetOut:
        """Put this version in use. Watches that use the name run again."""
        return asset_out(registry.promote(service, member, kind, name, number))

    @router.post("/{name}/rollback", name=f"roll_back_{noun}")
    def roll_back(service: TheService, member: Contributor, name: str) -> AssetOut:
        """Go back to the version that was in use before."""
        return asset_out(registry.roll_back(service, member, kind, name))

    @router.post("/{name}/lend", status_code=201, name=f"lend_{noun}")
    def lend(
        service: TheService,
        member: Contributor,
        door: TheDoor,
        token: Token,
        name: str,
        to_project: Annotated[str, Body(embed=True, examples=["b26eb0d809"])],
    ) -> AssetOut:
        """Copy the version in use to another project in which you may publish."""
        borrower = door.member(token, to_project)
        return asset_out(registry.lend(service, member, borrower, kind, name))

    @router.delete("/{name}", status_code=204, name=f"delete_{noun}")
    def delete(
        service: TheService,
        member: Owner,
        name: str,
        number: Annotated[int | None, Query(ge=1)] = None,
    ) -> None:
        """Delete one version, or without a number all of them."""
        registry.delete(service, member, kind, name, number)

    return router
