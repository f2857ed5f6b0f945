"""Made-up questions, and the ways that answers to them go right and wrong."""

from dataclasses import dataclass
from random import Random

_TOWNS = ("Aldmere", "Brindlewick", "Carrow", "Dunhollow", "Eskby", "Fenmarsh", "Glimmerton")
_CROPS = ("barley", "flax", "hops", "lentils", "oats", "rye")


@dataclass(frozen=True)
class Question:
    task_id: str
    level: int
    text: str
    tools: tuple[str, ...]
    truth: str
    wrong: str
    almost: str


def make_question(random: Random, number: int) -> Question:
    town, other = random.sample(_TOWNS, 2)
    year, amount = random.randint(1850, 1990), random.randint(12, 480)
    crops = sorted(random.sample(_CROPS, 3))
    task_id, level = f"quiz-{number:03}", number % 3 + 1
    kind = random.randrange(3)
    if kind == 0:
        text = f"How many kilometres of canal linked {town} and {other} in {year}?"
        answers = str(amount), str(amount + random.randint(3, 40)), f"{amount} km"
        return Question(task_id, level, text, ("web_search", "calculator"), *answers)
    if kind == 1:
        text = f"Which town won the river regatta of {year}?"
        return Question(task_id, level, text, ("web_search",), town, other, town[:-1])
    text = f"In alphabetical order, which crops does the {year} ledger of {town} list?"
    answers = ", ".join(crops), "millet, peas", ", ".join(reversed(crops))
    return Question(task_id, level, text, ("web_search", "pdf_reader"), *answers)


def answer(random: Random, question: Question, skill: float, chattiness: float = 0.0) -> str | None:
    if random.random() < skill - 0.17 * (question.level - 1):
        wrappings = (f"FINAL ANSWER: {question.truth}", f"I found that it is {question.truth}.")
        return random.choice(wrappings) if random.random() < chattiness else question.truth
    return random.choices([question.wrong, question.almost, None], [12, 5, 1])[0]
