"""Adding up what batches of requests cost."""

import asyncio
import time
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from benchmarks.exam_week.client import Client
from benchmarks.exam_week.stage import Server, Stage, cpu_seconds, cpu_since

Reply = TypeVar("Reply")


@dataclass
class Meter:
    app_seconds: float = 0
    database_seconds: float = 0
    wall_seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    async def run(
        self, stage: Stage, server: Server, client: Client, calls: Iterable[Awaitable[Reply]]
    ) -> list[Reply]:
        app, database = cpu_seconds(server.process), cpu_seconds(stage.postgres)
        client.latencies, started = self.latencies, time.perf_counter()
        replies = await asyncio.gather(*calls)
        self.wall_seconds += time.perf_counter() - started
        self.app_seconds += cpu_since(server.process, app)
        self.database_seconds += cpu_since(stage.postgres, database)
        client.latencies = []
        return replies

    def __add__(self, other: "Meter") -> "Meter":
        return Meter(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    @property
    def app_cost(self) -> float:
        return self.app_seconds / len(self.latencies)

    def figures(self) -> list[str]:
        """App and database CPU in µs a request, requests a second, and p50 and p99 in ms."""
        count = len(self.latencies)
        p50, p99 = np.percentile(self.latencies, [50, 99]) * 1e3
        costs = (
            self.app_cost * 1e6,
            self.database_seconds / count * 1e6,
            count / self.wall_seconds,
        )
        return [*(f"{cost:,.0f}" for cost in costs), f"{p50:.1f}", f"{p99:.1f}"]


FIGURES = ["App µs", "Database µs", "Per second", "p50 ms", "p99 ms"]


def print_table(headers: list[str], rows: Iterable[Iterable[object]]) -> None:
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
