"""Exam week: 10,000 students each answer every 20 s, whether or not the server keeps up."""

import asyncio
import time

import numpy as np

from benchmarks.exam_week.client import Client, Refused, connected
from benchmarks.exam_week.costs import answer_call, next_call
from benchmarks.exam_week.meter import print_table
from benchmarks.exam_week.stage import Server, Stage, cpu_seconds, cpu_since

STUDENTS = 10_000
PAUSE_SECONDS = 20
RATE = STUDENTS / PAUSE_SECONDS
CONNECTIONS = 64


class Crowd:
    """Half revise and half work toward mastery."""

    def __init__(self, client: Client, students: list[str]) -> None:
        self.client, self.students = client, students
        self.served: dict[str, dict[str, str]] = {}
        self.latencies: list[float] = []
        self.sent = self.errors = 0

    async def arrive(self) -> None:
        modes = ("revision", "mastery")
        calls = (next_call(student, modes[n % 2]) for n, student in enumerate(self.students))
        replies = await asyncio.gather(*(self.client.post(*call) for call in calls))
        self.served = dict(zip(self.students, replies, strict=True))

    async def answer_for(self, seconds: float, rate: float) -> list[float]:
        """Latencies count from when each call was due, so that a queue cannot hide."""
        self.latencies, started = [], time.perf_counter()
        gaps = np.random.default_rng(self.sent).exponential(1 / rate, round(seconds * rate))
        async with asyncio.TaskGroup() as calls:
            for offset in gaps.cumsum().tolist():
                if (wait := started + offset - time.perf_counter()) > 0:
                    await asyncio.sleep(wait)
                student = self.students[self.sent % len(self.students)]
                self.sent += 1
                calls.create_task(self._answer(student, started + offset))
        return self.latencies

    async def _answer(self, student: str, due: float) -> None:
        try:
            call = answer_call(student, self.served[student], then_next=True)
            self.served[student] = (await self.client.post(*call))["next"]
        except Refused:
            self.errors += 1
        self.latencies.append(time.perf_counter() - due)


def crowd_of(stage: Stage) -> list[str]:
    return stage.students(200)[-round(STUDENTS * stage.scale) :]


def percentiles(latencies: list[float]) -> list[str]:
    return [f"{seconds * 1e3:.1f}" for seconds in np.percentile(latencies, [50, 99, 100])]


async def measure(stage: Stage, minutes: int, workers: int) -> None:
    rows, everything = [], []
    with stage.bachot(priors=True, workers=workers) as server:
        async with connected(server.port, stage.key, CONNECTIONS) as client:
            crowd = Crowd(client, crowd_of(stage))
            await crowd.arrive()
            for minute in range(minutes):
                app, database = cpu_seconds(server.process), cpu_seconds(stage.postgres)
                latencies = await crowd.answer_for(60, RATE)
                everything += latencies
                used = cpu_since(server.process, app), cpu_since(stage.postgres, database)
                costs = (f"{seconds / len(latencies) * 1e6:,.0f}" for seconds in used)
                figures = *percentiles(latencies), *costs, _worker_megabytes(server)
                rows.append([minute + 1, len(latencies), crowd.errors, *figures])
    rows.append(["all", len(everything), crowd.errors, *percentiles(everything), "", "", ""])
    headers = ["Minute", "Calls", "Errors", "p50 ms", "p99 ms", "Worst ms", "App µs", "Database µs"]
    print_table([*headers, "Worker MB"], rows)


def _worker_megabytes(server: Server) -> int:
    processes = (server.process, *server.process.children())
    return round(max(process.memory_info().rss for process in processes) / 2**20)
