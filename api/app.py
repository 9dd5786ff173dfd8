"""The web application: the webhook listener, /api/v1 and the pages."""

import importlib
import pkgutil
from importlib.metadata import version

from fastapi import FastAPI
from prometheus_client import CollectorRegistry

from api import routes
from api.bodies import BodyLimits
from api.errors import RESPONSES, handle_errors
from api.pages.site import add_pages
from api.schema import document
from api.throttle import RateLimits
from api.timing import Timing
from service.access import Door
from service.metrics import ServiceMetrics
from service.runtime import Service


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="Wythe",
        summary="Assembly codes and costs for the walls of Speckle models.",
        version=version("wythe"),
        responses=RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # FastAPI's own pages load scripts from other hosts
        redoc_url=None,
    )
    app.state.service, app.state.door = service, Door(service)
    app.state.metrics = CollectorRegistry()
    app.state.metrics.register(ServiceMetrics(service))
    # A request meets these from last to first.
    app.add_middleware(BodyLimits, upload_mb=service.settings.upload_mb)
    app.add_middleware(RateLimits)
    app.add_middleware(Timing, registry=app.state.metrics)
    handle_errors(app)
    for module in pkgutil.iter_modules(routes.__path__):
        app.include_router(importlib.import_module(f"{routes.__name__}.{module.name}").router)
    add_pages(app)
    document(app)
    return app
