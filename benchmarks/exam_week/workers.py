"""Throughput by number of workers, with a fixed number of clients that never pause."""

import asyncio
import time
from collections.abc import Awaitable

from benchmarks.exam_week.client import Client, connected
from benchmarks.exam_week.costs import answer_call, next_call
from benchmarks.exam_week.meter import FIGURES, Meter, print_table
from benchmarks.exam_week.stage import Stage, cpu_seconds

CLIENTS = 32
SITTING = 8
SECONDS = 10


async def measure(stage: Stage) -> None:
    rows, students = [], iter(stage.students(20)[::-1])

    async def sittings(client: Client, mode: str, until: float) -> None:
        while time.perf_counter() < until and (student := next(students, None)):
            served = await client.post(*next_call(student, mode))
            for _ in range(SITTING):
                served = (await client.post(*answer_call(student, served, then_next=True)))["next"]

    def crowd(client: Client, seconds: float) -> list[Awaitable[None]]:
        until, modes = time.perf_counter() + seconds, ("revision", "mastery")
        return [sittings(client, modes[n % 2], until) for n in range(CLIENTS)]

    for workers in (1, 2, 4):
        with stage.bachot(priors=True, workers=workers) as server:
            await asyncio.sleep(2 * workers)  # until the last worker accepts connections too
            async with connected(server.port, stage.key, CLIENTS) as client:
                await asyncio.gather(*crowd(client, 2))
                meter, before = Meter(), cpu_seconds(server.process)
                await meter.run(stage, server, client, crowd(client, SECONDS * stage.scale))
                used = [now - before[pid] for pid, now in cpu_seconds(server.process).items()]
        rows.append([workers, *meter.figures(), f"{max(used) / sum(used):.0%}"])
    print_table(["Workers", *FIGURES, "Busiest worker's share"], rows)
