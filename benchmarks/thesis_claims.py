"""Check the thesis's claims about regret. It takes about seven minutes of CPU.

python benchmarks/thesis_claims.py
"""

from collections.abc import Mapping
from functools import cache

from policies.simulation.benchmark import Curve, Result
from policies.simulation.study import Study
from policies.simulation.thesis import WSWA_TUNINGS

PROBLEMS = {
    "two-arms, L=0.233": ("two-arms", {"L": 0.233}, 1000),
    "two-arms, L=4.24": ("two-arms", {"L": 4.24}, 1000),
    "ten-arms": ("ten-arms", {}, 200),
}
EXACT_SCAN_SHARE = 5  # exact FEWA and RAW-UCB++ are slower, and get a fifth of the runs


def run(benchmark: str, policy: str, settings: Mapping[str, object], runs: int | None) -> Result:
    return Study.plan(benchmark, [policy], settings, runs=runs).run(policy)


@cache
def regret(problem: str, policy: str) -> tuple[float, float]:
    benchmark, settings, runs = PROBLEMS[problem]
    if policy.startswith(("fewa", "raw-ucb-pp")):
        runs //= EXACT_SCAN_SHARE
    metrics = run(benchmark, policy, settings, runs).metrics
    return metrics["regret"], metrics["standard_error"]


@cache
def sweep(policy: str) -> Curve:
    return run("two-arms-sweep", policy, {"points": 7}, 100).curve


def compare(policy: str, yardstick: str | None = None) -> None:
    print(policy + (f", and its ratio to {yardstick}" if yardstick else ""), flush=True)
    for problem in PROBLEMS:
        mean, error = regret(problem, policy)
        ratio = f"  ×{mean / regret(problem, yardstick)[0]:.2f}" if yardstick else ""
        print(f"  {problem:20}{mean:8.1f} ± {error:.1f}{ratio}")
    if yardstick:
        ratios = sweep(policy).mean / sweep(yardstick).mean
        print("  two-arms, by L     ", *map("{:.3g}: ×{:.2f}".format, sweep(policy).x, ratios))


def main() -> None:
    compare("raw-ucb")
    compare("raw-ucb:alpha=4")
    compare("fewa:alpha=4", "raw-ucb:alpha=4")
    for policy in ("fewa", "eff-raw-ucb:m=2", "eff-raw-ucb:m=1.1", "raw-ucb-pp"):
        compare(policy, "raw-ucb")

    print("A million steps")
    for policy in ("raw-ucb", "eff-raw-ucb:m=2"):
        metrics = run("long-horizon", policy, {}, 100).metrics
        print(f"  {policy:20}{metrics['regret']:8.1f} ± {metrics['standard_error']:.1f}")

    print("Worst regret over 30 values of L")
    for policy in ("raw-ucb", "raw-ucb:alpha=4", *WSWA_TUNINGS):
        worst = run("two-arms-sweep", policy, {}, 100).metrics
        figure = f"{worst['regret']:8.1f} ± {worst['standard_error']:.1f}"
        print(f"  {policy:20}{figure} at L={worst['worst_L']:.3g}")

    print("Levels validated by an oracle that takes them in each order")
    for order in ("largest", "syllabus", "random", "smallest"):
        metrics = run("mastery", "flut", {"order": order}, None).metrics
        print(f"  {order:20}{metrics['validated']:8.2f} ± {metrics['standard_error']:.2f}")


if __name__ == "__main__":
    main()
