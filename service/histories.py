"""Histories of finished projects: importing one, and recording what a project cost in the end."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from connector.files import histories as reading
from connector.files import history_columns as naming
from connector.files.forecasts import match_columns
from connector.files.history_columns import Columns
from connector.files.numbers import refuse_first
from connector.files.tables import write_table
from connector.speckle.people import Role
from models.errors import BadInput, Conflict
from models.forecasting.history import MONTHS_ON_SITE, History, Roles, empty_history, is_category
from models.forecasting.quantities import quantities, unfit
from models.forecasting.screening import choose_inputs
from models.forecasting.training import ColumnName
from service import registry
from service.access import Member
from service.choices import Name, Values
from service.estimates import get_estimate, load_estimate
from service.files import get_file, on_disk
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset, Project


class HistorySource(BaseModel):
    """An uploaded table with its columns, or a stored history."""

    model_config = ConfigDict(extra="forbid")

    file_id: Name | None = Field(default=None, examples=["9d04b7c2e61a"])
    columns: Columns = Columns()
    history: Name | None = Field(default=None, description="In place of a file.")


class Outturn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    estimate_id: Name = Field(description="The estimate that the project was approved on.")
    actual: float | ColumnName = Field(
        description="What the same work cost, with VAT if the estimate's total has it.",
        examples=[1_920_000],
    )
    project: ColumnName | None = Field(default=None, description="Left out, the model's name.")
    start: ColumnName | None = Field(default=None, examples=["2025-03-01"])
    finish: ColumnName | None = Field(default=None, examples=["2026-09-30"])
    values: Values = Field(default={}, description="Further columns, by name.")


def open_history(service: Service, member: Member, source: HistorySource) -> History:
    if source.history and not source.file_id:
        if source.columns != Columns():
            raise BadInput("A stored history's columns were chosen when it was imported.")
        return load_history(service, member, source.history)
    if source.history or not source.file_id:
        raise BadInput("Name either a file or a stored history.")
    with on_disk(service, get_file(service, member, source.file_id)) as path:
        return reading.read_history(path, source.columns)


def load_history(service: Service, member: Member, name: str) -> History:
    asset = registry.get_version(service, member, Kind.HISTORY, name)
    return History.from_bytes(registry.read_content(service, asset.id))


def file_columns(service: Service, member: Member, file_id: str) -> list[str]:
    with on_disk(service, get_file(service, member, file_id)) as path:
        return list(reading.read_projects(path, ()).columns)


def preview_history(service: Service, member: Member, source: HistorySource) -> dict[str, Any]:
    member.require(Role.CONTRIBUTOR, "read a history")
    return about(open_history(service, member, source))


def import_history(service: Service, member: Member, name: str, source: HistorySource) -> Asset:
    member.require(Role.CONTRIBUTOR, "import a history")
    return store_history(service, member, name, open_history(service, member, source))


def store_history(service: Service, member: Member, name: str, history: History) -> Asset:
    content = history.to_bytes()
    return registry.add_version(service, member, Kind.HISTORY, name, content, about(history))


def about(history: History) -> dict[str, Any]:
    inputs, left_out, _ = choose_inputs(history, [])
    return {
        "projects": len(history),
        "currency": history.currency,
        "columns": history.roles.model_dump(),
        "inputs": inputs,
        "left_out": left_out,
        "notes": history.notes,
    }


def export_history(service: Service, member: Member, name: str) -> bytes:
    """As a workbook, where no number can be misread."""
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, "history.xlsx")
        write_table(reading.as_table(load_history(service, member, name)), path)
        return path.read_bytes()


def record_outturn(
    service: Service, member: Member, name: str, outturn: Outturn, *, of: Member | None = None
) -> Asset:
    """Add a project to a history, which may be new. `of` holds the estimate, if another does."""
    member.require(Role.CONTRIBUTOR, "record an actual cost")
    name = registry.check_name(name)
    issued = get_estimate(service, of or member, outturn.estimate_id)
    before = registry.list_versions(service, member, Kind.HISTORY, name)
    history = load_history(service, member, name) if before else empty_history(None)
    if why := unfit(issued.summary, history.currency):
        raise BadInput(why)
    if issued.summary["sample_rates"]:
        raise BadInput(
            "The estimate rests on invented rates, so there is nothing to learn from it."
        )
    estimate = history.roles.estimate
    if estimate is None:
        raise BadInput(f"The history '{name}' has no column of estimates.")
    history = replace(history, currency=issued.summary["currency"])
    with service.transaction() as session:
        project = session.get(Project, issued.project_id)
    title = f"{project.name if project else issued.project_id}: {issued.model_name}"
    roles, values = _read_outturn(history, outturn)
    known: dict[str, float | str | None] = {
        roles.project: (outturn.project or "").strip() or title,
        estimate: float(issued.summary["total"]),
        **quantities(load_estimate(service, issued.id)),
    }
    asset = store_history(service, member, name, history.with_project(known | values, roles))
    after = registry.list_versions(service, member, Kind.HISTORY, name)
    seen = {version.id for version in (*before, asset)}
    if any(version.id not in seen and version.number < asset.number for version in after):
        registry.roll_back(service, member, Kind.HISTORY, name)
        raise Conflict("Someone else changed this history just now. Record the cost again.")
    return asset


def _read_outturn(history: History, outturn: Outturn) -> tuple[Roles, dict[str, Any]]:
    """The typed values under the history's own names, with the roles that they add to it."""
    roles = history.roles.model_copy()
    roles.start = roles.start or ("Start" if outturn.start else None)
    roles.finish = roles.finish or ("Finish" if outturn.finish else None)
    if roles.start and roles.finish and not roles.duration:
        roles.duration = MONTHS_ON_SITE
    found = match_columns(list(outturn.values), [*history.table.columns, *roles.names], roles)
    if taken := set(found) & (set(roles.names) - {roles.duration}):
        raise BadInput(f'"{found[min(taken)]}" cannot be given among the further columns.')
    names = {typed: name for name, typed in found.items()}
    given = {names.get(name, name): value for name, value in outturn.values.items()}
    dates = {roles.start: outturn.start, roles.finish: outturn.finish}
    given |= {name: text or "" for name, text in dates.items() if name}
    table = reading.typed_table(given | {roles.actual: outturn.actual})
    if others := reading.currencies(table, [roles.actual], None) - {history.currency}:
        raise BadInput(f"The actual cost is in {min(others)}, the estimate in {history.currency}.")
    values, _ = reading.read_dates(table, roles.start, roles.finish, None)
    values |= {name: _column(history, roles, table[name]) for name in table if name not in values}
    refuse_first(table[roles.actual], ~(values[roles.actual] > 0), "is not above zero.")
    if roles.start and roles.finish and naming.unit_of_time(roles.duration or "") == "month":
        months = (12 * (values[roles.finish] - values[roles.start])).round(2)
        values.setdefault(roles.duration or "", months)
    return roles, _only_row(values)


def _column(history: History, roles: Roles, cells: pd.Series) -> pd.Series:
    if cells.name in roles.names:
        return reading.read_numbers(cells)
    if cells.name not in history.table or history.table[cells.name].isna().all():
        return reading.read_any(cells)
    earlier = history.table[cells.name]
    if not is_category(earlier):
        return reading.read_numbers(cells)
    return reading.read_labels(pd.concat([earlier.dropna(), cells], ignore_index=True)).tail(1)


def _only_row(columns: Mapping[str, pd.Series]) -> dict[str, Any]:
    return {name: None if cells.hasnans else cells.item() for name, cells in columns.items()}
