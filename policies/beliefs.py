"""What learned priors say about a student, in the form that policies read."""

from dataclasses import dataclass

from policies.history import Floats


@dataclass(frozen=True, slots=True)
class Beliefs:
    """The chance of a right answer now on each arm, with credible bounds. Each is (B, K)."""

    estimate: Floats
    lower: Floats
    upper: Floats
