"""The tables of docs/classroom-benchmarks.md, in about six minutes of CPU.

python benchmarks/classroom.py [SEED]
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from policies.simulation.study import Study

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0
MOST_FALSE = 0.05
Metrics = Mapping[str, float]


@cache
def run(benchmark: str, policy: str, horizon: int, **settings: object) -> Metrics:
    return Study.plan(benchmark, [policy], settings, horizon=horizon, seed=SEED).run(policy).metrics


def table(title: str, policies: Sequence[str], cells: Callable[[str], list[str]]) -> None:
    print(f"\n{title}")
    for policy in policies:
        print(f"| `{policy}` | {' | '.join(cells(policy))} |", flush=True)


def revision_row(policy: str) -> list[str]:
    sizes = [run("revision", policy, h, topics=n) for n, h in ((4, 24), (12, 60), (30, 200))]
    others = [run("revision", policy, 60, students=kind) for kind in ("all-or-nothing", "mixed")]
    figures = [found["gap_closed"] for found in sizes + others]
    return [f"{x:z.2f}" for x in (*figures, sizes[1]["weakest_topic"], sizes[1]["mean_level"])]


def validated(policy: str, horizon: int, **settings: object) -> str:
    found = run("mastery", policy, horizon, **settings)
    return f"{found['validated']:.2f} ({found['false_share']:.1%})"


def stuck(policy: str, **settings: object) -> str:
    return f"{run('mastery', policy, 60, students='stuck', **settings)['students_with_false']:.0%}"


def best_setting(rival: str, horizon: int) -> str:
    """The most lenient setting that keeps false validations within the limit, by bisection."""

    def is_sound(policy: str) -> bool:
        return run("mastery", policy, horizon)["false_share"] <= MOST_FALSE

    if rival == "n-in-a-row":
        return next(filter(is_sound, (f"{rival}:n={n}" for n in range(6, 20))))
    lenient, strict = 9800, 9992
    while strict - lenient > 3:
        middle = (lenient + strict) // 2
        if is_sound(f"{rival}:sure={middle / 10_000}"):
            strict = middle
        else:
            lenient = middle
    return f"{rival}:sure={strict / 10_000}"


def main() -> None:
    ours = ("flut-e-priors", "flut-e")
    table(
        "Revision: 4 × 24, 12 × 60, 30 × 200, all-or-nothing, mixed, weakest topic, mean level",
        ("raw-ucb-priors", "raw-ucb", "raw-ucb-pp", "fewa", "random", "round-robin", "oracle"),
        revision_row,
    )
    rivals = (best_setting(r, h) for r in ("n-in-a-row", "bkt", "bkt-fitted") for h in (60, 200))
    table(
        "Mastery: 60 answers, 200 answers",
        (
            *ours,
            *dict.fromkeys(rivals),
            *("n-in-a-row:n=3", "bkt:sure=0.95", "zpdes", "round-robin"),
            *("flut-e:band=exercises,patience=none", "flut-e:band=printed,gap=0.3,patience=none"),
            *("flut", "flut:order=random", "flut:order=syllabus", "flut:order=smallest"),
        ),
        lambda policy: [validated(policy, 60), validated(policy, 200)],
    )
    for past in ({}, {"past_family": "gradual"}):
        table(
            f"Other students {past}: all-or-nothing and mixed at 60 and 200, then stuck",
            ours[:1] if past else (*ours, "n-in-a-row:n=8", "bkt:sure=0.997"),
            lambda policy, past=past: [
                *(
                    validated(policy, horizon, students=kind, **past)
                    for kind in ("all-or-nothing", "mixed")
                    for horizon in (60, 200)
                ),
                stuck(policy),
            ],
        )
    table(
        "A smaller past log: 2, 10 and 100 students a catalogue",
        ours[:1],
        lambda policy: [validated(policy, 60, past_students=count) for count in (2, 10, 100)],
    )
    patiences = [f"{name}:patience={n}" for name in ours for n in (5, 10, 20, "none")]
    table(
        "Wheel-spinning: gradual at 200, stuck-on-one at 200, its levels after 600, stuck",
        (*patiences, "flut-e:narrowed_gap=0.5", "flut-e:narrowed_gap=100"),
        lambda policy: [
            validated(policy, 200),
            validated(policy, 200, students="stuck-on-one"),
            f"{run('mastery', policy, 600, students='stuck-on-one')['validated_at_end']:.1f}",
            stuck(policy),
        ],
    )


if __name__ == "__main__":
    main()
