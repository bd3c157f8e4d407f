"""Some chapters seen as a policy's arms: their topics in revision, their levels in mastery."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.catalogue.outline import Outline, TopicOutline
from app.practice.records import Records, level_of
from policies.base import Mode
from policies.beliefs import Beliefs
from policies.history import Arms, Bools, History, Ints
from policies.priors import Posterior, Priors, View
from policies.zpd import open_levels

NO_ARM = -1


class Place(NamedTuple):
    """What an arm stands for."""

    chapter: Outline
    topic: TopicOutline
    difficulty: int  # 0 for the whole topic


class Syllabus:
    """Holds nothing about any student. A topic with no exercises has no arm."""

    def __init__(self, mode: Mode, chapters: Sequence[Outline]) -> None:
        self.mode = mode
        self.chapters = chapters
        topics = [(c, topic) for c in chapters for topic in c.topics.values() if topic.pools]
        self.topic_keys = np.array([topic.key for _, topic in topics], np.int64)
        self.places = [
            Place(chapter, topic, difficulty)
            for chapter, topic in topics
            for difficulty in (topic.pools if mode == "mastery" else [0])
        ]
        number = {topic.key: index for index, (_, topic) in enumerate(topics)}
        self.arms = Arms(
            topic=np.array([number[place.topic.key] for place in self.places], np.int64),
            difficulty=np.array([place.difficulty for place in self.places], np.int64),
            threshold=np.array([place.chapter.threshold for place in self.places], np.float64),
            exercise_count=np.array([_exercise_count(place) for place in self.places], np.int64),
        )
        self.requires = np.array(
            [
                (number[topic.key], number[chapter.topics[other].key])
                for chapter, topic in topics
                for other in topic.requires
                if chapter.topics[other].pools
            ],
            np.int64,
        ).reshape(-1, 2)
        self.arm_by_level = {
            level_of(place.topic.key, difficulty): arm
            for arm, place in enumerate(self.places)
            for difficulty in ([place.difficulty] if place.difficulty else (1, 2, 3))
        }
        # Ends with a level above all others, so that a search always lands on a row.
        rows = [*sorted(self.arm_by_level.items()), (np.iinfo(np.int32).max, NO_ARM)]
        self._levels, self._arms = np.array(rows, np.int64).T.copy()
        self._view: tuple[Priors, View] | None = None

    def arms_of(self, levels: Ints) -> Ints:
        """The arm that each level counts for, or NO_ARM."""
        rows = self._levels.searchsorted(levels)
        return np.where(self._levels[rows] == levels, self._arms[rows], NO_ARM)

    def history(self, records: Records) -> History:
        """The records as a policy sees them."""
        arm = self.arms_of(records["level"])
        counted = arm != NO_ARM
        if self.mode == "mastery":
            counted &= records["fresh"]
        score = records["score"][counted]
        reward = score if self.mode == "mastery" else 1 - score
        return History(self.arms, arm[counted][None], reward[None], records["focus"][counted][None])

    def answered(self, records: Records) -> Bools:
        """Which arms (1, K) have any of these records."""
        mask = np.zeros((1, len(self.places) + 1), np.bool_)
        mask[0, self.arms_of(records["level"])] = True  # NO_ARM lands in the extra column
        return mask[:, :-1]

    def validated(self, levels: set[int]) -> Bools:
        """In mastery mode, which arms (1, K) are among these levels."""
        mask = np.zeros((1, len(self.places)), np.bool_)
        mask.put([self.arm_by_level[level] for level in self.arm_by_level.keys() & levels], True)
        return mask

    def open(self, validated: Bools) -> Bools:
        """In mastery mode, which arms (B, K) are unlocked and not yet validated."""
        return open_levels(self.arms, validated, self.requires)

    def view(self, priors: Priors) -> View:
        if self._view is None or self._view[0] is not priors:
            self._view = priors, priors.view(self.arms, self.topic_keys, self.mode)
        return self._view[1]

    def beliefs(self, priors: Priors | None, posterior: Posterior | None) -> Beliefs | None:
        return self.view(priors).beliefs(posterior) if priors and posterior else None


def _exercise_count(place: Place) -> int:
    pools = place.topic.pools
    return len(pools[place.difficulty]) if place.difficulty else sum(map(len, pools.values()))
