"""Running the application under uvicorn."""

import os

import uvicorn
from fastapi import FastAPI

from app.core.settings import PREFIX, load_settings
from app.server.application import calm_garbage_collector, create_app


def serve(database_url: str, host: str, port: int, workers: int) -> None:
    # Workers are new processes, which learn of the database from their environment.
    os.environ[f"{PREFIX}DATABASE_URL"] = database_url
    uvicorn.run(
        f"{__name__}:{worker.__name__}",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        access_log=False,  # paths hold students' ids and link tokens
        server_header=False,
    )


def worker() -> FastAPI:
    app = create_app(load_settings(), os.environ[f"{PREFIX}DATABASE_URL"])
    calm_garbage_collector()
    return app
