"""The doubt that a student is progressing at all.

The filter expects practice to pay, so it reads a stuck student's lucky run as learning. Against it
stands a second story, in which the student gets the same modest share right whatever is asked.
Doubt is the chance of that story. No log sets these numbers, since a site may have no such student
yet, and doubt can only ever hold a validation back.
"""

import numpy as np

from policies.priors.population import Number

STUCK_CHANCE = 0.62
FIRST_DOUBT = 0.12
RETHINK = 0.01  # the chance at each answer that the story starts afresh, so that neither is final


def revised(doubt: Number, expected: Number, score: Number) -> Number:
    """The doubt after an answer that the filter `expected` to be right with that chance."""
    if_stuck = doubt * (1 - score + STUCK_CHANCE * (2 * score - 1))
    if_learning = (1 - doubt) * (1 - score + expected * (2 * score - 1))
    return (1 - RETHINK) * if_stuck / (if_stuck + if_learning) + RETHINK * FIRST_DOUBT


def risk_left(risk: float, doubt: Number) -> Number:
    """How much of a lower bound's `risk` is left for the filter once doubt has had its share."""
    return np.maximum((risk - doubt) / (1 - doubt), 1e-300)
