"""Runs a parser in a child process with capped memory and time.

A 1 KB spreadsheet with one far cell makes its parser ask for gigabytes and abort, and an honest
big file would hold the interpreter for seconds. In a child, neither touches the server.
"""

import asyncio
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar, cast

from app.core.errors import BachotError, TooLarge, Unavailable
from app.core.limits import MEGABYTE

MEMORY_BYTES = 1024 * MEGABYTE
SECONDS = 120
RUNNING_AT_ONCE = 2
ACCEPTED_AT_ONCE = 10
# Each numpy thread would reserve its share of the capped memory, and a backtrace needs some too.
CHILD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_supervisors = ThreadPoolExecutor(RUNNING_AT_ONCE, thread_name_prefix="sandbox")
_places = threading.BoundedSemaphore(ACCEPTED_AT_ONCE)


async def run_sandboxed(
    parser: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Return `parser(*args, **kwargs)`, or raise the `BachotError` that it raised.

    The parser is a module-level function, and its arguments and result can be pickled.
    """
    if not _places.acquire(blocking=False):
        raise Unavailable("too_many_uploads", "Too many files are being read. Try again shortly.")
    outcome = _supervisors.submit(_supervise, partial(parser, *args, **kwargs))
    outcome.add_done_callback(lambda _: _places.release())
    return await asyncio.wrap_future(outcome)


def _supervise(job: Callable[[], Result]) -> Result:
    try:
        child = subprocess.run(
            # -P keeps the working directory, which may hold another `app`, off the path.
            [sys.executable, "-P", "-m", __name__, str(MEMORY_BYTES)],
            input=pickle.dumps(job),
            capture_output=True,
            timeout=SECONDS,
            env=os.environ | CHILD_ENVIRONMENT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise TooLarge(
            "file_too_slow", f"The file takes over {SECONDS} seconds to read. Split it."
        ) from None
    if child.returncode in (-signal.SIGABRT, -9):  # how Rust and the kernel answer a lack of memory
        raise _out_of_memory()
    if child.returncode:
        raise RuntimeError(f"The parser failed:\n{child.stderr.decode(errors='replace')}")
    outcome = pickle.loads(child.stdout)
    if isinstance(outcome, BachotError):
        raise outcome
    return cast(Result, outcome)


def _out_of_memory() -> TooLarge:
    return TooLarge(
        "file_too_large",
        f"The file needs over {MEMORY_BYTES // MEGABYTE} MB of memory to read. Split it, or, in a "
        "spreadsheet, delete any stray cell far below or to the right of the table.",
    )


def _restrain(memory_bytes: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    os.nice(10)  # students who are practising come first
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # already lower, or macOS, which takes no such limit
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))


def _work() -> None:
    _restrain(int(sys.argv[1]))
    try:
        outcome = pickle.dumps(pickle.load(sys.stdin.buffer)())
    except BachotError as error:
        outcome = pickle.dumps(error)
    except MemoryError:
        outcome = pickle.dumps(_out_of_memory())
    except Exception as error:
        # Without its message, which may quote a child's name and would reach the logs.
        sys.exit("".join([*traceback.format_tb(error.__traceback__), type(error).__name__]))
    sys.stdout.buffer.write(outcome)


if __name__ == "__main__":
    _work()
