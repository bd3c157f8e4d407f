"""Tick every true choice."""

from typing import Literal, NamedTuple

from pydantic import Field

from app.catalogue.exercises.base import Content, GradedExercise, Order, Rules, htmls, positions
from app.catalogue.exercises.choices import (
    ChoiceList,
    Choices,
    StoredChoice,
    right_htmls,
    right_places,
)


class MultipleChoice(GradedExercise):
    """The student ticks every correct choice, and no other."""

    type: Literal["multiple_choice"]
    choices: Choices = Field(
        examples=[[{"text": "2", "correct": True}, {"text": "3", "correct": True}, {"text": "4"}]]
    )


class Ticks(NamedTuple):
    offered: list[StoredChoice]  # as served
    held_true: set[str]


class MultipleChoiceRules(ChoiceList, Rules[MultipleChoice, Ticks]):
    def read(self, content: Content, order: Order, response: object) -> Ticks:
        offered = [content["choices"][stored] for stored in order["choices"]]
        ticked = positions(response, len(offered), None, "the choices held true")
        return Ticks(offered, {offered[place]["html"] for place in ticked})

    def mark(self, content: Content, answer: Ticks) -> list[bool]:
        mistaken = right_htmls(content["choices"]) ^ answer.held_true
        return [choice["html"] not in mistaken for choice in answer.offered]

    def solution(self, content: Content, order: Order) -> list[int]:
        return right_places(content["choices"], order["choices"])

    def carries_over(self, old: Content, new: Content, answer: Ticks) -> bool:
        # A true choice that was reworded or withdrawn leaves no way to judge those who missed it.
        at_stake = answer.held_true | right_htmls(old["choices"]) | right_htmls(new["choices"])
        return at_stake <= set(htmls(old["choices"])) & set(htmls(new["choices"]))

    def describe(self, content: Content, answer: Ticks) -> str:
        labels = {choice["html"]: choice["label"] for choice in content["choices"]}
        return "; ".join(label for html, label in labels.items() if html in answer.held_true) or "∅"

    def feedback(self, content: Content, answer: Ticks) -> list[str | None]:
        return [
            choice["feedback"] if choice["html"] in answer.held_true else None
            for choice in answer.offered
        ]
