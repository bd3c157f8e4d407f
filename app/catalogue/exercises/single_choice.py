"""Pick one choice."""

from typing import Literal

from pydantic import Field

from app.catalogue.exercises.base import Content, GradedExercise, Order, Rules, is_position
from app.catalogue.exercises.choices import (
    ChoiceList,
    Choices,
    StoredChoice,
    pick_carries_over,
    right_htmls,
    right_places,
)
from app.catalogue.typed import Unreadable


class SingleChoice(GradedExercise):
    """The student picks one choice. If several are correct, any of them is right."""

    type: Literal["single_choice"]
    choices: Choices = Field(
        examples=[[{"text": "$x = 4$", "correct": True}, {"text": "$x = 6$", "correct": False}]]
    )


class SingleChoiceRules(ChoiceList, Rules[SingleChoice, StoredChoice]):
    def read(self, content: Content, order: Order, response: object) -> StoredChoice:
        choices: list[StoredChoice] = [content["choices"][stored] for stored in order["choices"]]
        if isinstance(response, int) and is_position(response, len(choices)):
            return choices[response]
        raise Unreadable("shape", f"Send the position of one choice, from 0 to {len(choices) - 1}.")

    def mark(self, content: Content, answer: StoredChoice) -> list[bool]:
        return [answer["html"] in right_htmls(content["choices"])]

    def solution(self, content: Content, order: Order) -> int:
        return right_places(content["choices"], order["choices"])[0]

    def carries_over(self, old: Content, new: Content, answer: StoredChoice) -> bool:
        return pick_carries_over(old["choices"], new["choices"], answer)

    def describe(self, content: Content, answer: StoredChoice) -> str:
        return answer["label"]

    def feedback(self, content: Content, answer: StoredChoice) -> list[str | None]:
        return [answer["feedback"]]
