"""What every registered policy promises, those of installed plugins included."""

from dataclasses import replace

import numpy as np
import pytest

from policies import Answer, Arms, Beliefs, History, available, create

RUNS, STEPS = 4, 90
ARMS = Arms(np.repeat([0, 1], 3), np.tile([1, 2, 3], 2), np.full(6, 0.75), np.full(6, 20))
CASES = [(name, False) for name in available()] + [
    (name, True) for name, cls in available().items() if cls.uses_priors
]


class Script:
    """What would happen at each step of each run, whichever arm is played."""

    def __init__(self, name, with_priors):
        rng, shape = np.random.default_rng(0), (STEPS, RUNS, len(ARMS))
        self.policy, self.with_priors = create(name), with_priors
        # Tenths make many ties, whose sums depend on the order of adding.
        self.reward = rng.choice([0, 0.1, 0.3, 0.7, 1], shape, p=[0.2, 0.1, 0.1, 0.1, 0.5])
        self.allowed = (rng.random(shape) < 0.6) | np.eye(6, dtype=bool)[
            rng.integers(6, size=shape[:2])
        ]
        self.bounds = np.sort(rng.random((3, *shape)), axis=0)

    def choose(self, state, step, runs, rng):
        lower, estimate, upper = self.bounds[:, step, runs]
        beliefs = Beliefs(estimate, lower, upper) if self.with_priors else None
        return self.policy.choose(state, self.allowed[step, runs], rng, beliefs)

    def play(self, runs=range(RUNS), seed=0):
        """The choices, and the history before each. Each step has a generator of its own."""
        runs, choices = list(runs), []
        histories = [History.empty(ARMS, len(runs))]
        state = self.policy.start(histories[0])
        for step in range(STEPS):
            choice = self.choose(state, step, runs, np.random.default_rng([seed, step]))
            focus = np.zeros(len(runs), bool) if choice.focus is None else choice.focus
            answer = Answer(choice.arm, self.reward[step, runs, choice.arm], focus)
            histories.append(histories[-1].extended(answer))
            choices.append(
                replace(choice, numbers={k: v.copy() for k, v in choice.numbers.items()})
            )
            state = self.policy.observe(state, answer)
        return choices, histories


@pytest.fixture(params=CASES, ids=lambda case: case[0] + "+priors" * case[1])
def script(request):
    return Script(*request.param)


def arms_of(choices):
    return np.array([choice.arm for choice in choices])


def test_picks_only_allowed_arms(script):
    choices, _ = script.play()
    assert np.take_along_axis(script.allowed, arms_of(choices)[..., None], axis=2).all()


def test_says_why(script):
    sentences = list(script.policy.reasons.values())
    assert all(sentence.format(topic="Fractions", difficulty=1) for sentence in sentences)
    for choice in script.play()[0]:
        assert set(choice.reason) <= set(range(len(sentences)))
        assert all(values.shape == (RUNS,) for values in choice.numbers.values())


def test_is_repeatable_given_its_seed(script):
    assert (arms_of(script.play(seed=7)[0]) == arms_of(script.play(seed=7)[0])).all()


def test_decides_the_same_alone_as_in_a_batch(script):
    for run in range(RUNS):
        # The first of a batch gets the random numbers that it would get alone.
        in_batch, _ = script.play(np.roll(range(RUNS), -run))
        assert (arms_of(script.play([run])[0])[:, 0] == arms_of(in_batch)[:, 0]).all()


def test_start_agrees_with_observe(script):
    choices, histories = script.play()
    for step in [*range(12), *range(12, STEPS, 6)]:
        state = script.policy.start(histories[step])
        again = script.choose(state, step, list(range(RUNS)), np.random.default_rng([0, step]))
        assert (again.arm == choices[step].arm).all()
        assert (again.reason == choices[step].reason).all()
        for name, values in again.numbers.items():
            np.testing.assert_allclose(values, choices[step].numbers[name], atol=1e-7)


def test_carries_on_from_a_history(script):
    """As the service does: `start` once, then `observe`, choosing any number of times between."""
    choices, histories = script.play()
    past, runs = histories[-1], list(range(RUNS))
    state = script.policy.start(histories[STEPS // 2])
    for step in range(STEPS // 2, STEPS):
        for _ in range(2):
            again = script.choose(state, step, runs, np.random.default_rng([0, step]))
            assert (again.arm == choices[step].arm).all()
        answer = Answer(past.arm[:, step], past.reward[:, step], past.focus[:, step])
        state = script.policy.observe(state, answer)
