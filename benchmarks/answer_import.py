"""Time `bachot import answers` on a new database, beside a server where students are practising.

    python -m benchmarks.answer_import --answers 1000000
    python -m benchmarks.answer_import --file log.csv.gz

The floor is Postgres copying the same rows into the same table, with no checks and no histories.
"""

import argparse
import contextlib
import json
import random
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil

from app.core import embedded
from app.core.database import Connection, transaction
from app.core.limits import MEGABYTE
from tests.support import BACHOT, Site, environment, on_database

ANSWERS_PER_STUDENT = 100
TOPICS, EXERCISES_PER_TOPIC = 30, 60
THINKING_SECONDS = 0.1


def write_log(file: Path, count: int) -> None:
    """The costly kind of log: a local time and a long id on every row, students interleaved."""
    rng, start = random.Random(0), datetime(2025, 4, 1, tzinfo=UTC)
    with file.open("w") as log:
        log.write("student,topic,exercise,correct,at,id\n")
        for row in range(count):
            student = rng.randrange(max(count // ANSWERS_PER_STUDENT, 1))
            topic, exercise = (
                (student + rng.randrange(8)) % TOPICS,
                rng.randrange(EXERCISES_PER_TOPIC),
            )
            at = start + timedelta(days=180) * (row / count)
            log.write(
                f"{student},t{topic},e{topic}-{exercise},{int(rng.random() < 0.7)},"
                f"{at:%Y-%m-%d %H:%M:%S},{uuid.UUID(int=rng.getrandbits(128))}\n"
            )


def time_import(database: str, file: Path, label: str) -> float:
    command = [BACHOT, "import", "answers", str(file), "--chapter", "log", "--json"]
    command += ["--timezone", "Europe/Paris"]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=environment(database), stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):  # it may end while being looked at
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                cpu = sum(process.cpu_times()[:4])
            time.sleep(0.05)
        imported = json.load(process.stdout)["imported"]
    seconds = time.perf_counter() - started
    print(f"{label}: {imported:,} answers, {seconds:.1f} s, {cpu:.1f} s CPU, {peak // MEGABYTE} MB")
    return seconds


async def time_floor(db: Connection) -> float:
    with tempfile.TemporaryFile() as rows:
        await db.copy_from_table("answers", output=rows, format="binary")
        rows.seek(0)
        async with transaction(db, dry_run=True):
            await db.execute("TRUNCATE answers CASCADE")
            started = time.perf_counter()
            await db.copy_to_table("answers", source=rows, format="binary")
            return time.perf_counter() - started


@contextlib.contextmanager
def practising(site: Site, student: str, label: str) -> Iterator[None]:
    stop, waits = threading.Event(), []

    def practise() -> None:
        served = site.next(student, "revision")
        while not stop.wait(THINKING_SECONDS):
            started = time.perf_counter()
            served = site.answer(served, student, score=1, next=True)["next"]
            waits.append(1000 * (time.perf_counter() - started))

    thread = threading.Thread(target=practise)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    median, slow, worst = np.percentile(waits, [50, 99, 100])
    print(f"  {label}: median {median:.0f} ms, p99 {slow:.0f} ms, worst {worst:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--file", type=Path, help="a log of your own, in place of a generated one")
    parser.add_argument("--student", default="1", help="a student in the log, who practises")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        embedded.running(Path(folder)) as database,
    ):
        file = options.file or Path(folder, "log.csv")
        if not options.file:
            write_log(file, options.answers)
        subprocess.run([BACHOT, "migrate"], env=environment(database), check=True)
        with Site.served(database) as site:
            site.put_chapter()
            with (
                practising(site, options.student, "a student in the log"),
                practising(site, "bystander", "another student"),
            ):
                seconds = time_import(database, file, "first run")
        time_import(database, file, "second run")
        floor = on_database(database, time_floor)
        print(f"floor: {floor:.1f} s; the first run took {seconds / floor:.1f} times that")


if __name__ == "__main__":
    main()
