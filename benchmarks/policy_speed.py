"""CPU time of the policies, in the simulator and in a request.

    python benchmarks/policy_speed.py [batch] [horizon] [every] [request]

Figures are medians of three rounds, and what is compared is timed in the same round.
"""

import argparse
import math
import pickle
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from policies import Answer, Arms, History, available, create
from policies.simulation.study import Study

HORIZON = 10_000
TOPICS = 30


def microseconds(job: Callable[[], object], repeats: int = 1) -> float:
    began = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - began) / repeats * 1e6


def medians(*timers: Callable[[], float]) -> list[float]:
    rounds = [[timer() for timer in timers] for _ in range(3)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def plain_raw_ucb(drop: float) -> None:
    """The baseline: one run of `two-arms`, recomputing every window and its c(h) at each step."""
    noise = np.random.default_rng(0).standard_normal(HORIZON)
    prefix, count = np.zeros((2, HORIZON + 1)), [0, 0]
    for t in range(HORIZON):
        index = [math.inf, math.inf]
        for arm, n in enumerate(count):
            if n:
                h = np.arange(1, n + 1)
                means = (prefix[arm, n] - prefix[arm, n - 1 :: -1]) / h
                index[arm] = (means + np.sqrt(2 * 1.4 * math.log(t) / h)).min()
        arm = index.index(max(index))
        n = count[arm]
        prefix[arm, n + 1] = prefix[arm, n] + noise[t] + arm * drop * (0.5 - (n >= HORIZON / 4))
        count[arm] += 1


def baseline(drop: float) -> float:
    return microseconds(partial(plain_raw_ucb, drop)) / HORIZON


def simulated(policy: str, runs: int, horizon: int = HORIZON, drop: float = 0.233) -> float:
    """The cost of a decision on `two-arms`, the simulator's own work included."""
    study = Study.plan("two-arms", [policy], {"L": drop}, runs=runs, horizon=horizon)
    return microseconds(partial(study.run, policy)) / (runs * horizon)


def batch() -> None:
    print("RAW-UCB on two-arms with 1,000 runs (target: at most 1/40 of the baseline)")
    for drop in (0.233, 4.24):
        plain, ours = medians(
            partial(baseline, drop), partial(simulated, "raw-ucb", 1000, drop=drop)
        )
        print(f"  L={drop}: {ours:.3f} µs against {plain:.1f} µs, 1/{plain / ours:.0f}")


def horizon() -> None:
    print("RAW-UCB at T = 10⁶ against T = 10⁴, 10 runs (target: at most 2)")
    short, long = medians(*(partial(simulated, "raw-ucb", 10, t, 0.2) for t in (10**4, 10**6)))
    print(f"  {long:.2f} µs against {short:.2f} µs, {long / short:.2f} times")


def every() -> None:
    print("Every revision policy on two-arms with 100 runs")
    names = [name for name, cls in available().items() if "revision" in cls.modes]
    plain, *costs = medians(partial(baseline, 0.233), *(partial(simulated, n, 100) for n in names))
    for cost, name in sorted(zip(costs, names, strict=True), reverse=True):
        print(f"  {name:16}{cost:6.2f} µs, {cost / plain:.3f} of the baseline")


def request() -> None:
    print(f"One student on {TOPICS} arms: start + choose, observe + choose, size of the state")
    for name, cls in available().items():
        if cls.servable:
            print(f"  {name:12}", *(_request(name, n) for n in (20, 200, 20_000)), sep=" | ")


def _request(name: str, answer_count: int) -> str:
    policy, rng, repeats = create(name), np.random.default_rng(0), 30
    arm = rng.integers(TOPICS, size=(1, answer_count + repeats))
    reward, focus = rng.integers(2, size=arm.shape).astype(float), np.zeros(arm.shape, bool)
    past = np.s_[:, :answer_count]
    history = History(Arms.plain(TOPICS), arm[past], reward[past], focus[past])
    later = [Answer(arm[:, -i], reward[:, -i], focus[:, -i]) for i in range(1, repeats + 1)]
    allowed = np.ones((1, TOPICS), bool)

    def cold() -> float:
        return microseconds(lambda: policy.choose(policy.start(history), allowed, rng), repeats)

    def warm() -> float:
        state = policy.start(history)

        def follow() -> None:
            nonlocal state
            for answer in later:
                state = policy.observe(state, answer)
                policy.choose(state, allowed, rng)

        return microseconds(follow) / repeats

    first, next_one = medians(cold, warm)
    size = len(pickle.dumps(policy.start(history))) / 1000
    return f"{answer_count:,} answers: {first:5.0f} µs {next_one:4.0f} µs {size:4.0f} kB"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (batch, horizon, every, request)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], metavar="PART")
    for name in parser.parse_args().parts or parts:
        parts[name]()
