"""The check on words that the scene could not read, with the words that a writer's sentence gives for them."""

from collections.abc import Iterable, Sequence

from scidiagedit.annotation.stated import QUOTED
from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.task import Claim
from scidiagedit.edits.words import quoted
from scidiagedit.scene.spelling import key, similarity

# A quotation this much like the scene's reading is a better one of it; one this much like an old label is its name.
A_READING, A_NAME = 0.5, 0.8
# A fraction or a command can be set in more ways than a line of type can be compared with.
NOT_A_LINE = set("/\\")


def needs_words(check: Check) -> bool:
    return check.test["kind"] == "reads"


def with_words(check: Check, sentence: str, claims: Iterable[Claim], old_labels: Sequence[str]) -> Check | None:
    """None unless one quotation is plainly meant. `claims` are all that the sentence asks for."""
    reading = str(check.test["text"])
    quotes = list(dict.fromkeys(found[1:-1] for found in QUOTED.findall(sentence) if found[0] != "`"))
    new = [x for x in quotes if all(key(x) != key(label) for label in old_labels)]
    others = [claim.new_text for claim in claims if claim.new_text and claim.id != check.claim]
    meant = [x for x in new if similarity(x, reading) > A_READING and x not in others]
    if not meant and len(reading) < 4:  # one wrong letter leaves nothing of so short a reading
        meant = [x for x in new if _is_more(x, others) and all(similarity(x, old) < A_NAME for old in old_labels)]
    if len(meant) != 1 or not key(meant[0]) or NOT_A_LINE & set(meant[0]):
        return None
    statement = f"{quoted(meant[0])} is there."
    return check.model_copy(update={"statement": statement, "test": check.test | {"text": meant[0]}})


def _is_more(quote: str, known: Iterable[str]) -> bool:
    rest = key(quote)
    for text in known:
        rest = rest.replace(key(text), "", 1)
    return bool(rest)
