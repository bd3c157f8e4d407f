"""Means over every window of an arm's latest rewards, from prefix sums."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from policies.base import Policy
from policies.history import Answer, Floats, History, Ints
from policies.rules import LEAST_KNOWN_REASONS
from policies.sums import first_cells, sum_by_cell, summable

BLOCK_SIZE = 2**15  # means that a policy looks at in one go: few enough to stay in the CPU's cache


class Windows(Protocol):
    """What RAW-UCB++ and FEWA read, whether the windows are exact or spaced out."""

    count: Ints  # (B * K,)
    time: int

    def add(self, answer: Answer) -> None: ...

    def lengths(self) -> Ints:
        """The windows' lengths, from 1 upwards."""

    def means(self, cells: Ints, block: slice) -> Floats:
        """(cells, windows) means over `lengths()[block]`; infinite where a cell is too short."""


@dataclass(slots=True)
class AllWindows:
    """Each cell's prefix sums, end to end in one array, with room to grow after each."""

    running: Floats
    latest: Ints  # (B * K,) the position of the cell's last sum
    limit: Ints  # (B * K,) the last position that it may use
    count: Ints
    first_cell: Ints
    time: int

    @classmethod
    def of(cls, history: History) -> Self:
        count, running = sum_by_cell(history)
        laid_out = _with_room(running, count.cumsum(), count)
        return cls(*laid_out, count, first_cells(history), history.arm.shape[1])

    def add(self, answer: Answer) -> None:
        cell = self.first_cell + answer.arm
        position = self.latest[cell] + 1
        self.running[position] = self.running[position - 1] + summable(answer.reward)
        self.latest[cell] = position
        self.count[cell] += 1
        self.time += 1
        if (position == self.limit[cell]).any():
            self.running, self.latest, self.limit = _with_room(
                self.running, self.latest, self.count
            )

    def lengths(self) -> Ints:
        return np.arange(1, self.count.max() + 1)

    def means(self, cells: Ints, block: slice) -> Floats:
        length = np.arange(block.start + 1, block.stop + 1)
        latest, count = self.latest[cells, None], self.count[cells, None]
        mean = self.running.take(latest - length, mode="clip")
        np.subtract(self.running.take(latest), mean, out=mean)
        mean /= length.astype(np.float64)
        if count.min() < block.stop:
            np.putmask(mean, length > count, np.inf)
        return mean


def _with_room(running: Floats, latest: Ints, count: Ints) -> tuple[Floats, Ints, Ints]:
    """Copy the sums apart. Any cell can grow by half the mean count, so copies are rare."""
    room = 8 + int(count.mean()) // 2
    used = count + 1
    limit = (used + room).cumsum() - 1
    is_sum = np.tile((True, False), len(used)).repeat(
        np.column_stack((used, np.full_like(used, room))).ravel()
    )
    source = (latest + 1 - used.cumsum()).repeat(used)
    source += np.arange(len(source))
    spread = np.zeros(limit[-1] + 1)
    spread[is_sum] = running.take(source)
    return spread, limit - room, limit


class WindowPolicy(Policy[Windows]):
    """A revision rule over windows. It reads all of them unless `start` is replaced."""

    modes = ("revision",)
    reasons = LEAST_KNOWN_REASONS

    def start(self, history: History) -> Windows:
        return AllWindows.of(history)

    def observe(self, state: Windows, answer: Answer) -> Windows:
        state.add(answer)
        return state


def tightest_bounds(windows: Windows, radius: Floats) -> Floats:
    """Each cell's least mean + radius, given a radius for each length. Infinite if unplayed."""
    lengths = windows.lengths()
    bound = np.full(len(windows.count), np.inf)
    done = 0
    while done < len(lengths) and len(cells := (windows.count >= lengths[done]).nonzero()[0]):
        block = slice(done, min(done + max(BLOCK_SIZE // len(cells), 64), len(lengths)))
        upper = windows.means(cells, block)
        upper += radius[block]
        bound[cells] = np.minimum(bound[cells], upper.min(axis=1))
        done = block.stop
    return bound
