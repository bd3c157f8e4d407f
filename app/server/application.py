"""The ASGI application: every door that speaks HTTP, on one pool and one tutor."""

import gc
import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from app.api import routes
from app.api.openapi import openapi_document
from app.api.problems import as_problem
from app.api.routes import practice
from app.core.database import create_pool
from app.core.errors import BachotError
from app.core.settings import Settings
from app.practice.tutor import Tutor
from app.web.service import Service


def create_app(settings: Settings, database_url: str) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Service]]:
        tutor = Tutor(settings)
        async with await create_pool(database_url, settings.pool_size) as pool:
            yield {"service": Service(pool, tutor)}

    app = FastAPI(
        title="Bachot",
        version=version("bachot"),
        lifespan=lifespan,
        # Tried first, and not through an included router, which adds to each request's cost.
        routes=list(practice.router.routes),
        redoc_url=None,
        redirect_slashes=False,
    )
    for module in pkgutil.iter_modules(routes.__path__):
        if module.name != "practice":
            app.include_router(importlib.import_module(f"{routes.__name__}.{module.name}").router)
    for kind in (BachotError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, as_problem)
    app.openapi = cache(partial(openapi_document, app))  # type: ignore[method-assign]
    return app


def calm_garbage_collector() -> None:
    """Full collections that walk every imported module are what slows the worst requests."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)
