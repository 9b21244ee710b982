"""A check is fair only while the instruction asks for what it tests."""

import re
import unicodedata

from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.task import Annotation, Claim
from scidiagedit.edits.diff.spelling import SAME_SIGN


def keep_stated(annotation: Annotation, instruction: str, by: str) -> tuple[Annotation, int]:
    """Set a rewritten instruction. Drop the checks that it no longer states, and return how many those are."""
    said = _plain(instruction)
    claims = {claim.id: claim for claim in annotation.claims}
    checks = [c for c in annotation.checks if c.claim not in claims or _is_stated(c, claims[c.claim], said)]
    checked = {check.claim for check in checks}
    stated = {name for name, claim in claims.items() if name in checked or _plain(claim.sentence) in said}
    unstated = claims.keys() - stated
    rewritten = {
        "instruction": instruction,
        "instruction_by": by,
        "claims": tuple(claim for claim in annotation.claims if claim.id in stated),
        "checks": tuple(checks),
        "checklist": tuple(q for q in annotation.checklist if q.made_by == "curator" or q.claim not in unstated),
    }
    return annotation.model_copy(update=rewritten), len(annotation.checks) - len(checks)


def _is_stated(check: Check, claim: Claim, said: str) -> bool:
    if _plain(claim.sentence) in said:
        return True
    return bool(check.terms) and all(any(_mentions(said, term) for term in group) for group in check.terms)


def _mentions(said: str, term: str) -> bool:
    """Whole words, in the label's own letter case: a check demands that case. A plain word may start a sentence."""
    term = _plain(term)
    start = f"[{re.escape(term[0] + term[0].upper())}]" if term.isalpha() and term.islower() else re.escape(term[:1])
    edges = (r"(?<!\w)" if term[:1].isalnum() else "", r"(?!\w)" if term[-1:].isalnum() else "")
    return re.search(f"{edges[0]}{start}{re.escape(term[1:])}{edges[1]}", said) is not None


def _plain(text: str) -> str:
    return " ".join(re.sub("[{}]", "", unicodedata.normalize("NFKC", text).translate(SAME_SIGN)).split())
