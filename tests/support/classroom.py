"""A scripted generator and judge for `draw`. Their replies are invented, and are no model's."""

import json
import re
from dataclasses import dataclass, field

from scidiagedit.draw.questions import LEGIBLE


def fenced(code):
    return f"Here it is.\n```latex\n{code}\n```"


def question(about, text, answer, facts=()):
    return {"about": about, "text": text, "answer": answer, "facts": list(facts)}


def quiz(description, gold="as described"):
    """One fact, the whole description."""
    return {
        "facts": [{"statement": description, "quote": description}],
        "questions": [
            question("accuracy", "What quantity does the diagram show?", gold, [1]),
            question("accuracy", "What kind of diagram is it?", "a model of that quantity"),
            question("clarity", "How well do its parts stand apart?", "clearly"),
            question("clarity", "Which parts are hard to read?", "none"),
        ],
    }


@dataclass
class Script:
    quiz: object
    replies: list
    """The generator's code, by round. A tuple is the first try and its repairs."""


@dataclass
class Classroom:
    """A `ModelServer` answer. Replies depend only on the request, so a resumed run gets the same ones.

    The judge gives every gold answer, unless `misses(question, code, saw_picture)` says otherwise.
    """

    scripts: dict
    misses: object = lambda question, code, saw_picture: False
    asked: list = field(default_factory=list)

    def __call__(self, request):
        kind = kind_of(request)
        self.asked.append(kind)
        text = request.text
        if kind == "verify":
            items = [json.loads(line) for line in text.splitlines() if line.startswith('{"number"')]
            return _answers("yes" if item["reader"] == item["reference"] else "no" for item in items)
        if kind == "answer":
            return _answers(self._answer(asked, request) for asked in re.findall(r"^\d+\. (.*)$", text, re.M))
        script = self.scripts[re.search(r"^Description: (.*)$", text, re.M)[1]]
        if kind == "enrich":
            return "BRIEF: draw it at one centimetre to the unit."
        if kind == "quiz":
            return script.quiz
        number = int(found[1]) if (found := re.search(r"This is round (\d+)", text)) else 1
        tries = script.replies[min(number, len(script.replies)) - 1]
        tries = tries if isinstance(tries, tuple) else (tries,)
        repair = int(found[1]) if (found := re.search(r"\(try (\d+)\)", text)) else 0
        return fenced(tries[min(repair, len(tries) - 1)])

    def _answer(self, asked, request):
        if self.misses(asked, request.text, bool(request.images)):
            return "something else"
        if asked == LEGIBLE.text:
            return LEGIBLE.answer
        quizzes = (script.quiz for script in self.scripts.values() if isinstance(script.quiz, dict))
        return next(each["answer"] for quiz in quizzes for each in quiz["questions"] if each["text"] == asked)


def kind_of(request):
    openings = {
        "enrich": "Turn the description below into a brief",
        "quiz": "Write the questions that it will be tested with",
        "generate": "Draw this diagram",
        "answer": "Answer the questions below",
        "verify": "its reference answer",
    }
    return next(kind for kind, words in openings.items() if words in request.text)


def _answers(answers):
    entries = ({"question": n, "reasoning": "Scripted reasoning.", "answer": a} for n, a in enumerate(answers, 1))
    return {"answers": list(entries)}
