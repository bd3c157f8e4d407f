"""Small pieces that many policies share."""

import math

import numpy as np

from policies.history import Bools, Floats, Ints

# The order matters: `Choice.reason` is 1 where the chosen topic has no answers.
LEAST_KNOWN_REASONS = {
    "least_known": "Going by the answers so far, {topic} may be the least well known topic.",
    "not_tried": "{topic} has not been tried yet.",
}


def best_allowed(index: Floats | Ints, allowed: Bools) -> Ints:
    """Each run's allowed arm with the largest index. Ties go to the first arm."""
    best: Ints = np.where(allowed, index, -np.inf).argmax(axis=1)
    return best


def require_between(low: float, high: float = math.inf, /, **parameters: float) -> None:
    """Refuse any parameter that is not a finite number from `low` to `high`."""
    for name, value in parameters.items():
        if not (math.isfinite(value) and low <= value <= high):
            span = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise ValueError(f"{name} must be {span}, not {value}")
