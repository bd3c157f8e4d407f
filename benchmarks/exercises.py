"""CPU time of each step of an exercise's life, over the demo course.

python benchmarks/exercises.py [COUNT]
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any

from pydantic import TypeAdapter

from app.catalogue import exercises

COURSE = Path(__file__).parents[1] / "app" / "demo" / "course"


def timed(name: str, step: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
    start = time.process_time()
    results = list(map(step, *columns))
    seconds = time.process_time() - start
    print(f"{name:10} {seconds / len(results) * 1e6:7.1f} µs each {seconds:6.2f} s in all")
    return results


def main(count: int) -> None:
    chapters = [json.loads(path.read_bytes()) for path in sorted(COURSE.glob("*.json"))]
    course = [
        (exercise, chapter["language"])
        for chapter in chapters
        for topic in chapter["topics"]
        for exercise in topic["exercises"]
    ]
    sources, languages = zip(*(course[i % len(course)] for i in range(count)), strict=True)
    written = timed("validate", TypeAdapter(exercises.Exercise).validate_python, sources)
    contents = [each.content for each in timed("prepare", exercises.prepare, written, languages)]
    shuffles = timed("shuffle", exercises.draw_shuffle, contents, [Random(0)] * count)
    timed("serve", exercises.serve, contents, shuffles)
    solutions = [each.solution for each in map(exercises.reveal, contents, shuffles)]
    timed("grade", exercises.grade, contents, shuffles, solutions)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
