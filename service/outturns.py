"""The expected outturn that a job shows beside its estimate."""

from typing import Any

from connector.files.forecasts import match_columns, names_of, read_inputs
from models.costing.estimate import Estimate
from models.costing.rates import SAMPLE_NOTICE
from models.errors import BadInput, WytheError
from models.forecasting.forecaster import Forecast, Forecaster
from models.forecasting.quantities import quantities, unfit
from service.choices import Configuration
from service.forecasts import checked_values, load_forecaster
from service.registry import Kind
from service.runtime import Service


def expected_outturn(
    service: Service, configuration: Configuration, estimate: Estimate
) -> dict[str, Any] | None:
    """None without a forecaster. A forecast that cannot be made has a `problem`."""
    used = configuration.assets.get(Kind.FORECASTER)
    if used is None:
        return None
    try:
        forecast = _forecast(load_forecaster(service, used.id), configuration, estimate)
    except WytheError as error:
        forecast = Forecast(problem=str(error))
    about = {"forecaster": used.title, "headline": forecast.one_line()}
    return about | forecast.model_dump(mode="json")


def _forecast(forecaster: Forecaster, configuration: Configuration, estimate: Estimate) -> Forecast:
    summary, index = estimate.summary(), estimate.terms.index_factor
    if why := unfit(summary, forecaster.currency):
        raise BadInput(why)
    if index != 1 and not configuration.forecast_on_index:
        raise BadInput(
            f"The estimate has an index factor of {index.normalize():f}, and a learnt uplift on "
            "top of it may count price rises twice. If the past estimates were indexed in the "
            "same way, allow forecasts on indexed estimates."
        )
    names, typed = names_of(forecaster), configuration.forecast_inputs
    given = match_columns(list(typed), names, forecaster.roles)
    if forecaster.roles.estimate in given:
        raise BadInput("The estimate comes from the model. Take it out of the forecast's inputs.")
    measured = {
        name: value
        for name, value in quantities(estimate).items()
        if name in names and name not in given and value is not None
    }
    total = {forecaster.roles.estimate or "": float(summary["total"])}
    table = checked_values(forecaster, {**measured, **typed, **total})
    [forecast] = forecaster.forecast(read_inputs(table, forecaster))
    forecast.currency = summary["currency"]
    remarks = {
        f"The uplift is on top of an index factor of {index.normalize():f}.": index != 1,
        "The past projects name no currency, so it was not checked.": not forecaster.currency,
        f"{SAMPLE_NOTICE}.": summary["sample_rates"],
    }
    if forecast.problem is None:
        forecast.flags += [remark for remark, applies in remarks.items() if applies]
    return forecast
