"""The shapes that `serve` returns, for the OpenAPI document. Requests never build them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Html = Annotated[str, Field(description="Sanitised HTML, with maths as MathML.")]


class _Served(BaseModel):
    id: str
    chapter: str
    topic: str
    difficulty: int


class ServedExternal(_Served):
    """Answer with a `score`."""

    type: Literal["external"]
    data: Any


class ServedSingleChoice(_Served):
    """The `response` is the position of a choice, from 0."""

    type: Literal["single_choice"]
    prompt: Html
    choices: list[Html]


class ServedMultipleChoice(_Served):
    """The `response` is the positions of the choices held true."""

    type: Literal["multiple_choice"]
    prompt: Html
    choices: list[Html]


class ServedBox(_Served):
    """The `response` is, for each item, the position of its box."""

    type: Literal["box"]
    prompt: Html
    boxes: list[Html]
    items: list[Html]


class ServedLink(_Served):
    """The `response` is, for each left side, the position of its right side."""

    type: Literal["link"]
    prompt: Html
    left: list[Html]
    right: list[Html]


class ServedTimeline(_Served):
    """The `response` is the positions of the items, first to last."""

    type: Literal["timeline"]
    prompt: Html
    items: list[Html]


class ServedTextBlank(BaseModel):
    kind: Literal["text"]


class ServedNumberBlank(BaseModel):
    kind: Literal["number"]
    unit: str | None = Field(description="Plain text to show after the blank.")


class ServedChoiceBlank(BaseModel):
    """Answer with one of `choices` or `labels`, or with its position as an integer."""

    kind: Literal["choice"]
    choices: list[Html]
    labels: list[str] = Field(description="The choices as plain text, for a drop-down list.")


class ServedInput(_Served):
    """The `response` is a string for each blank."""

    type: Literal["input"]
    prompt: str = Field(description='HTML, with `<span data-blank="0"></span>` for blank 0.')
    blanks: list[
        Annotated[
            ServedTextBlank | ServedNumberBlank | ServedChoiceBlank, Field(discriminator="kind")
        ]
    ]


ServedExercise = Annotated[
    ServedExternal
    | ServedSingleChoice
    | ServedMultipleChoice
    | ServedBox
    | ServedLink
    | ServedTimeline
    | ServedInput,
    Field(discriminator="type"),
]
