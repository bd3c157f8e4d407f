"""Bachot's own chapter JSON, as `PUT /v1/chapters/{chapter}` takes it."""

from collections.abc import Iterator

from pydantic import TypeAdapter
from pydantic_core import from_json

from app.catalogue.chapter import Chapter
from app.core import limits
from app.core.errors import Invalid, TooLarge
from app.core.faults import checked
from app.importers.banks.question import Question, Written

# At most this many commas and brackets: the parser aborts, with no message, if memory runs out.
JSON_VALUES = 3_000_000

_chapters = TypeAdapter(Chapter)


def read_chapter_json(text: str) -> tuple[Written, Iterator[Question]]:
    """The chapter's settings and topics as the file gives them, then its exercises."""
    if sum(map(text.count, ",[{")) > JSON_VALUES:
        raise TooLarge("file_too_large", f"The JSON has over {JSON_VALUES:,} values. Split it.")
    try:
        chapter = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Invalid("unreadable_file", f"The JSON cannot be read: {error}.") from None
    topics = chapter.get("topics") if isinstance(chapter, dict) else None
    if not isinstance(topics, list) or not all(map(_lists_exercises, topics)):
        raise Invalid(
            "invalid_chapter",
            "The JSON must be a chapter: an object with `topics`, each with a list of `exercises`.",
        )
    if len(topics) > limits.TOPICS_PER_CHAPTER:
        raise TooLarge("file_too_large", f"The file has over {limits.TOPICS_PER_CHAPTER:,} topics.")
    outline = chapter | {"topics": [topic | {"exercises": []} for topic in topics]}
    # The title, and the topics that these require, may be the stored chapter's.
    alone = [topic | {"requires": []} for topic in outline["topics"]]
    as_chapter({"title": "?", **outline, "topics": alone})
    if not all(isinstance(topic.get("requires", []), list) for topic in topics):
        raise Invalid("invalid_chapter", "A topic's `requires` must be a list of topic ids.")
    return outline, _questions(topics)


def as_chapter(written: Written) -> Chapter:
    return checked(_chapters, written, "The chapter is refused, and nothing was imported")


def _lists_exercises(topic: object) -> bool:
    return isinstance(topic, dict) and isinstance(topic.get("exercises", []), list)


def _questions(topics: list[Written]) -> Iterator[Question]:
    places: dict[str, str] = {}
    for topic_number, topic in enumerate(topics):
        for number, exercise in enumerate(topic.get("exercises", [])):
            question = Question(f"topics[{topic_number}].exercises[{number}]", (topic["id"],))
            if isinstance(exercise, dict) and isinstance(exercise.get("id"), str):
                question.id, question.exercise = exercise["id"], exercise
                question.difficulty = exercise.get("difficulty")
                if places.setdefault(question.id, question.place) != question.place:
                    question.problem = f"{places[question.id]} has the same id"
            else:
                question.problem = "an exercise is an object with a string for its id"
            yield question
