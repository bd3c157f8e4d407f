"""What the rules in common use share: levels are taken in syllabus order until each is done."""

import numpy as np

from policies.base import Choice
from policies.history import Bools, Floats, Ints

SYLLABUS_REASONS = {
    "next_in_syllabus": "{topic}, level {difficulty}, is next in the syllabus.",
    "confirming": "{topic}, level {difficulty}, is going well and needs a little more to validate.",
}


def first_not_done(allowed: Bools, done: Bools, name: str, measure: Floats | Ints) -> Choice:
    """The first allowed level that is not `done`, with its `measure`. All three are (B, K).

    A site validates by its own rule, which may ask for more: so when every allowed level is done,
    take the first of them.
    """
    to_do = allowed & ~done
    all_done = ~to_do.any(axis=1)
    arm = np.where(all_done, allowed.argmax(axis=1), to_do.argmax(axis=1))
    return Choice(arm, np.where(all_done, 1, 0), {name: measure[np.arange(len(arm)), arm]})
