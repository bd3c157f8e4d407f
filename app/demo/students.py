"""The made-up class: who is in it, and how each student tends to do."""

import math
import zlib
from typing import Any, NamedTuple

HARDER_TOPICS = {"calculating": 2.2, "equations": 1.4, "percentages": 0.5}
TRAP_EVERY = 11  # a few exercises catch out much of the class


class Character(NamedTuple):
    ability: float  # on the logit scale
    series: int  # how many they have done
    stuck_on: str | None = None  # a topic that they do not get
    forgets: str | None = None  # a topic that they master, and then fail in revision

    def chance(self, exercise: dict[str, Any], practice: int) -> float:
        """Of a right answer, after `practice` answers on the exercise's level."""
        if exercise["topic"] == self.stuck_on:
            return 0.25
        is_trap = zlib.crc32(exercise["id"].encode()) % TRAP_EVERY == 0
        hardness = 0.4 * exercise["difficulty"] + HARDER_TOPICS.get(exercise["topic"], 0)
        ease = self.ability + 0.15 * practice - hardness - 2.8 * is_trap
        return 0.15 + 0.84 / (1 + math.exp(-ease))


FEATURED = "Robin Radish"  # whom the printed link signs in

CLASS = {
    "Ada Apricot": Character(4.5, 22),
    "Ali Acorn": Character(2.2, 12),
    "Bea Bramble": Character(3.2, 17),
    "Cleo Clover": Character(2.6, 13, stuck_on="negatives"),
    "Dev Damson": Character(1.6, 9),
    "Elif Elder": Character(4.2, 20),
    "Finn Fennel": Character(1.0, 1),
    "Gia Ginger": Character(2.9, 15),
    "Hugo Hazel": Character(3.4, 15, stuck_on="calculating"),
    "Inès Indigo": Character(3.8, 18),
    "Jun Juniper": Character(2.0, 10),
    "Kofi Kumquat": Character(4.8, 22),
    "Léa Lentil": Character(2.7, 13),
    "Milo Mango": Character(4.6, 17, forgets="equivalent"),
    "Nia Nutmeg": Character(3.0, 14),
    "Omar Olive": Character(3.6, 17),
    "Pia Pumpkin": Character(1.8, 0),
    "Quinn Quince": Character(2.4, 7),
    FEATURED: Character(3.6, 9),
    "Sana Saffron": Character(4.0, 19),
    "Theo Turnip": Character(1.2, 9, stuck_on="expressions"),
    "Uma Ugli": Character(2.8, 12),
    "Vik Vanilla": Character(3.3, 16),
    "Wen Walnut": Character(2.5, 2),
    "Xavi Ximenia": Character(3.1, 11),
    "Yara Yam": Character(3.7, 16, stuck_on="calculating"),
    "Zak Zucchini": Character(2.1, 8),
    "Zoë Zest": Character(3.5, 14),
}


def id_of(name: str) -> str:
    return f"s{list(CLASS).index(name) + 1}"
