"""Which claims an instruction asks for, if it was rewritten as one text. What its words cannot settle is left open."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from rapidfuzz import fuzz

from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.task import Claim
from scidiagedit.benchmark.work import Reason, Sentence, Wording
from scidiagedit.edits.words import quotations
from scidiagedit.scene.spelling import SAME_SIGN

QUOTED = re.compile(r'“[^”]*”+|"[^"]*"|`[^`]*`')
SENTENCE = re.compile(rf"(?:{QUOTED.pattern}|\b(?:e\.g|i\.e|Fig|vs)\.|.)+?(?:[.!?]+(?=\s)|$)", re.DOTALL)
# Only such sentences are known to ask for nothing.
REMARK = re.compile(
    r"(thanks|thank you|(keep|leave) (everything|all|the rest)|(change|touch) nothing|(do not|don't) (change|touch) any"
    r"|enlarge the canvas|labels are named|in these labels)\b(?!.*\b(but|except|and (add|remove|move|make))\b)",
    re.IGNORECASE,
)
ENDINGS = ("s", "d", "ed|ing|i[sz]e|face|wards?|neath")
DENIAL = re.compile(r"\b(not|never|don't|no need)\b", re.IGNORECASE)
# These name the new state first, or the end of an arrow before its start.
BACKWARDS = re.compile(r"\b(instead|in place of|rather than|replaces?|replacing)\b(?!.*\b(with|by)\b)", re.IGNORECASE)
# What a sentence may ask for, with the types of claim that can answer for it.
VERBS = {
    r"(add|draw|insert)\b.*\s(arrow|line)s?|connect": {"connection"},
    r"(add|draw|insert)\b.*\s(box|boxes|labels?|frames?|legend|title)": {"add_element", "connection"},
    "remove|delete|erase": {"remove_element", "connection"},
    "move|swap|shift": {"move", "layout"},
}


def read_instruction(
    text: str, by: str, earlier: Wording, claims: Mapping[str, Claim], checks: Sequence[Check]
) -> Wording:
    """`text` as a wording. A claim that it may or may not state is neither in a sentence nor set aside."""
    pieces = sentences_in(text)
    stating: dict[str, list[str]] = {piece: [] for piece in pieces}
    by_words = {plain(piece): piece for piece in pieces}
    remarks = {piece for piece in pieces if REMARK.match(plain(piece))}
    for sentence in earlier.sentences:
        own = [by_words.get(plain(part), "") for part in sentences_in(sentence.text)]
        for piece in own if all(own) else ():
            stating[piece] += sentence.changes
            remarks |= {piece} if sentence.remark else set()
    new = [piece for piece in stating if not stating[piece] and piece not in remarks]
    unstated = [claim for name, claim in claims.items() if not any(name in names for names in stating.values())]
    for claim in unstated:
        if fitting := [piece for piece in new if states(piece, claim, checks)]:
            stating[max(fitting, key=partial(fuzz.ratio, claim.sentence))].append(claim.id)
    beyond = [piece for piece in new if _asks_more(piece, [claims[name] for name in stating[piece]])]
    asked = {name for sentence in earlier.sentences for name in sentence.changes}
    set_aside: dict[str, Reason] = {}
    for claim in unstated:
        if any(claim.id in names for names in stating.values()):
            continue
        if claim.id in earlier.set_aside:
            set_aside[claim.id] = earlier.set_aside[claim.id]
        elif claim.id in asked and not beyond and not any(_may_be_about(p, claim, stating[p], claims) for p in new):
            set_aside[claim.id] = "struck"
    sentences = (
        Sentence(text=piece, changes=() if piece in beyond else tuple(stating[piece]), remark=piece in remarks)
        for piece in pieces
    )
    return Wording(sentences=tuple(sentences), set_aside=set_aside, by=by)


def states(text: str, claim: Claim, checks: Sequence[Check], *, whole: bool = False) -> bool:
    """Whether it has the words for all that the checks test: the right way round, unless it is a `whole` text."""
    said, labels = plain(text), quotations(claim.sentence)
    own = [check for check in checks if check.claim == claim.id and not _is_look(check, claim)]
    if not any(check.terms for check in own) or not all(_has_terms(said, check, claim) for check in own):
        return False
    if whole:
        return True
    if DENIAL.search(QUOTED.sub("", said)) and not DENIAL.search(claim.sentence):
        return False
    if not labels:
        nouns = set(re.findall(r"\b[a-z]{3,}", claim.sentence)) - {"the", "and", "that", "with"}
        return all(_find(said, noun) for noun in nouns)
    places = [found.start() if (found := _find(said, label)) else None for label in labels]
    known = [place for place in places if place is not None]
    if claim.type == "connection":
        return known == places and (known == sorted(known) or " between " in claim.sentence)
    if (
        claim.type == "relabel"
        and len(known) == len(labels) == 2
        and not any(a in b for a, b in (labels, labels[::-1]))
    ):
        return (known[0] < known[1]) != bool(BACKWARDS.search(QUOTED.sub("", said))) or "swap" in str(claim.kind)
    return True


def unstated_looks(text: str, claim: Claim, checks: Sequence[Check]) -> list[Check]:
    """The checks on the style of a new object that the text does not ask for. It asks for the object all the same."""
    looks = (check for check in checks if check.claim == claim.id and _is_look(check, claim))
    return [check for check in looks if not _has_terms(plain(text), check, claim)]


def sentences_in(text: str) -> list[str]:
    return [piece for found in SENTENCE.findall(text) if (piece := found.strip())]


def plain(text: str) -> str:
    return " ".join(re.sub("[{}]", "", unicodedata.normalize("NFKC", text).translate(SAME_SIGN)).split())


def has_other_verb(text: str, claims: Sequence[Claim]) -> bool:
    """Whether it asks for a kind of change that none of these claims is."""
    words, own = (QUOTED.sub("", each) for each in (text, " ".join(claim.sentence for claim in claims)))
    unfit = (rf"\b({verb})\b" for verb, types in VERBS.items() if all(claim.type not in types for claim in claims))
    return any(re.search(verb, words, re.IGNORECASE) and not re.search(verb, own, re.IGNORECASE) for verb in unfit)


def _asks_more(piece: str, stated: Sequence[Claim]) -> bool:
    """Whether a sentence asks for something that none of the claims that it states answers for."""
    quoted = {plain(found).strip("\"'") for found in QUOTED.findall(piece)}
    known = plain(" ".join(f"{claim.sentence} {claim.old_text} {claim.new_text}" for claim in stated))
    # A label that says where something goes is no further change.
    is_placed = any(claim.type in ("add_element", "move", "connection") for claim in stated)
    return not stated or has_other_verb(piece, stated) or (not is_placed and any(x not in known for x in quoted))


def _may_be_about(piece: str, claim: Claim, stated: Sequence[str], claims: Mapping[str, Claim]) -> bool:
    """Whether it has a label of the claim's that the claims which it does state do not account for."""
    others = {label for name in stated for label in quotations(claims[name].sentence)}
    return any(_find(plain(piece).lower(), label.lower()) for label in set(quotations(claim.sentence)) - others)


def _is_look(check: Check, claim: Claim) -> bool:
    is_style = check.test.get("trait") not in (None, "text", "look")
    return is_style and claim.type in ("add_element", "connection")


def _has_terms(said: str, check: Check, claim: Claim) -> bool:
    stems = " ".join(re.sub(rf"(?<=[a-z]{{2}})({ending})\b", "", said) for ending in ENDINGS)
    labels = set(quotations(claim.sentence))
    # What the diff's own sentence leaves unsaid is usual in the figure. A leftover's is only a description.
    needed = (group for group in check.terms if claim.id.startswith("x") or _has(plain(claim.sentence), group))
    return all(_has(said, group) or _has(stems, set(group) - labels) for group in needed)


def _has(said: str, terms: Iterable[str]) -> bool:
    return any(_find(said, term) for term in terms)


def _find(said: str, term: str) -> re.Match[str] | None:
    """Whole words, in the label's own letter case: a check demands that case. A plain word may start a sentence."""
    term = plain(term)
    start = f"[{re.escape(term[0] + term[0].upper())}]" if term.isalpha() and term.islower() else re.escape(term[:1])
    edges = (r"(?<!\w)" if term[:1].isalnum() else "", r"(?!\w)" if term[-1:].isalnum() else "")
    return re.search(f"{edges[0]}{start}{re.escape(term[1:])}{edges[1]}", said)
