"""The Coach: a model that reads how a skill fared on a batch, and patches it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scidiagedit.core.errors import StopRun
from scidiagedit.core.phrases import storable
from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.editors.agent.skill import MAIN, MAX_CHARACTERS, MAX_FILES, MAX_MAIN_CHARACTERS, Skill
from scidiagedit.evolve.feedback import PROMPTS
from scidiagedit.evolve.patch import Patch, applied
from scidiagedit.evolve.records import Candidate, Setup
from scidiagedit.llm.failures import MODERATED, BadReply, Rejected, Unavailable
from scidiagedit.llm.messages import Message, Part
from scidiagedit.llm.model import Model
from scidiagedit.llm.structured import read_json
from scidiagedit.llm.tools import offer

# Of each earlier patch, so that a long history stays a small part of the request.
RATIONALE_CHARACTERS = 600


@dataclass(frozen=True)
class Advice:
    patch: Patch | None
    skill: Skill | None
    refusals: tuple[str, ...]


def briefing(setup: Setup, tools: Sequence[str]) -> str:
    return PROMPTS.fill(
        "coach",
        reward=PROMPTS.fill(setup.reward),
        tools="\n".join(map(_tool, tools)),
        edits=str(setup.search.max_edits),
        main=f"{MAX_MAIN_CHARACTERS:,}",
        whole=f"{MAX_CHARACTERS:,}",
        files=str(MAX_FILES),
    )


def request(parent: Candidate, history: Sequence[Candidate], cases: Sequence[Sequence[Part]]) -> list[Part]:
    """Of validation it holds each candidate's mean score, and nothing else."""
    files = parent.skill.files
    sizes = f"{len(files[MAIN]):,} characters in {MAIN}, and {sum(map(len, files.values())):,} in all"
    parts: list[Part] = [
        "\n\n".join(
            [
                f"# The skill to patch: candidate {parent.number} ({sizes})",
                *(f'<file path="{name}">\n{text}</file>' for name, text in sorted(files.items())),
                "# Earlier candidates",
                "\n".join(map(_history_line, history)),
            ]
        )
    ]
    for number, case in enumerate(cases, start=1):
        parts += [f"# Task {number} of {len(cases)}", *case]
    return [*parts, PROMPTS.fill("closing")]


def advise(
    coach: Model, system: str, parts: Sequence[Part], setup: Setup, parent: Skill, history: Sequence[Candidate]
) -> Advice:
    """A patch that cannot be used goes back with the reason. Every round is cached, so none is paid for twice."""
    tried = {each.skill.digest: each.number for each in history if each.proposal.files}
    earlier: list[Message] = []
    refusals: list[str] = []
    for _ in range(setup.search.coach_rounds):
        try:
            reply = coach.ask(parts, read=str, schema=Patch, system=system, history=earlier)
        except (BadReply, Rejected, Unavailable) as failure:
            if isinstance(failure, BadReply) or (isinstance(failure, Rejected) and MODERATED.search(str(failure))):
                return Advice(None, None, (*refusals, str(failure)))
            advice = "A request that is too long needs a smaller --batch-size" * isinstance(failure, Rejected)
            raise StopRun(f"the Coach failed: {failure}. {advice or 'Run this again to go on'}.") from None
        try:
            patch = read_json(reply, Patch)
            if not patch.edits:
                return Advice(Patch(rationale=storable(patch.rationale), edits=()), None, tuple(refusals))
            skill = applied(parent, patch, setup.search.max_edits)
            if skill.digest in tried:
                raise ValueError(f"it makes the same skill as candidate {tried[skill.digest]}")
            return Advice(patch, skill, tuple(refusals))
        except ValueError as problem:
            refusals.append(storable(str(problem)))
            earlier += [Message("user", parts), Message("assistant", [reply])]
            parts = [PROMPTS.fill("refusal", problem=refusals[-1])]
    return Advice(None, None, tuple(refusals))


def _tool(name: str) -> str:
    """As the agent is told of it."""
    offered = offer(name, TOOLS[name])["function"]
    return f"- {name}: {offered['description']} Arguments: {_arguments(offered['parameters']) or 'none'}."


def _arguments(schema: Mapping[str, Any]) -> str:
    described = []
    for name, field in schema.get("properties", {}).items():
        about = _arguments(field.get("items", {})) or field.get("description") or " or ".join(field.get("enum", ()))
        described.append(f"{name} ({about.rstrip('.')})" if about else name)
    return ", ".join(described)


def _history_line(candidate: Candidate) -> str:
    proposal, verdict = candidate.proposal, candidate.verdict
    if proposal.parent is None:
        return f"- 0: the starting skill. Validation score {verdict.score:.3f}."
    if proposal.patch is None or verdict.score is None:
        return f"- {candidate.number}: no patch to {proposal.parent}."
    edits = ", ".join(f"{edit.operator} {edit.path}" for edit in proposal.patch.edits)
    rationale = " ".join(proposal.patch.rationale.split())[:RATIONALE_CHARACTERS]
    return (
        f"- {candidate.number}: a patch to {proposal.parent}, {verdict.outcome}. Validation score {verdict.score:.3f}. "
        f"Edits: {edits}. Rationale: {rationale}"
    )
