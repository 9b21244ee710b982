"""The decisions file: YAML with one entry a task, which `curate` writes and people may edit and commit."""

import logging
import os
import re
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from scidiagedit.annotation.decisions import CURATOR, Decision
from scidiagedit.annotation.question_text import make_question
from scidiagedit.benchmark.task import Question
from scidiagedit.benchmark.work import Sentence, Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, cache_folder, digest, first_problem, locked, require_format, write_atomic
from scidiagedit.core.tabular import read_text

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
HEADER = f"# Curation decisions, by task id. `scidiagedit export` applies them.\nformat_version: {FORMAT_VERSION}\n"
# A question's options lie five deep.
DEEPEST = 10

# The base loader reads every value as text, so `answer: no` and an id such as 2004.10 stay as they were typed.
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"decision", "accurate", "faithful"}
_QUESTION_KEYS = ("question", "options", "answer", "about", "made_by")


class Chosen(Document):
    """Where a work folder's decisions are, so that a plain `export` cannot overlook them."""

    path: str
    """From the work folder."""


def decisions_path(work: Work, given: Path | None = None) -> Path:
    """The file that is given, or else the one that `curate` last used, or else WORK/decisions.yaml."""
    if given is not None:
        return given
    pointer = work.folder / "curation.json"
    if not pointer.exists():
        return work.folder / "decisions.yaml"
    path = (work.folder / Chosen.load(pointer).path).resolve()
    if not path.is_file():
        raise UserError(f"{work.folder} was curated in {path}, which is gone. Name the file with --decisions.")
    return path


def choose_decisions(work: Work, path: Path) -> None:
    """Make `path` the work folder's decisions file."""
    if not path.exists():
        write_atomic(path, HEADER)
    default = work.folder / "decisions.yaml"
    if default.exists() and not default.samefile(path) and read_decisions(default):
        log.warning("the decisions in %s no longer apply. Copy those that you want into %s.", default, path)
    Chosen(path=os.path.relpath(path.resolve(), work.folder.resolve())).save(work.folder / "curation.json")


def read_decisions(path: Path) -> dict[str, Decision]:
    return dict(_parse(path, read_text(path))[0])


def save_decision(path: Path, task_id: str, decision: Decision) -> None:
    """Replace one entry. The rest of the file stays as it was typed, with its comments."""
    with locked(cache_folder("locks") / digest(str(path.resolve()))):
        text = read_text(path) if path.exists() else HEADER
        decisions, spans = _parse(path, text)
        lines = [*text.rstrip("\n").split("\n"), ""]
        span = spans.get(task_id, range(len(lines), len(lines)))
        comments = [line.strip() for line in lines[span.start : span.stop] if line.lstrip().startswith("#")]
        lines[span.start : span.stop] = [*comments, _entry(task_id, decision).removesuffix("\n")]
        text = "\n".join(lines).rstrip("\n") + "\n"
        wanted = _parse(path, _entry(task_id, decision))[0]
        try:
            fits = _parse(path, text)[0] == decisions | wanted
        except UserError:
            fits = False
        if not fits:
            raise UserError(f"cannot add to {path}. Start each task id on a line of its own, with no indent.")
        write_atomic(path.resolve(), text)


def _entry(task_id: str, decision: Decision) -> str:
    fields = decision.model_dump(exclude_none=True, exclude={"checklist", "sentences"})
    if decision.sentences is not None:
        fields["sentences"] = [each.model_dump(mode="json", exclude_defaults=True) for each in decision.sentences]
    if decision.checklist is not None:
        fields["checklist"] = [
            {key: part for key, part in zip(_QUESTION_KEYS, parts, strict=True) if part}
            for parts in ((q.text, list(q.options), q.answer, q.about, q.made_by) for q in decision.checklist)
        ]
    # Text with line breaks is escaped onto one line, so that a line that starts with # is always a comment.
    return yaml.dump({task_id: fields}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)


class _Dumper(yaml.SafeDumper):
    def text(self, value: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", value, style=None if value.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.text)


# The page reads the file several times for each click.
@lru_cache(maxsize=3)
def _parse(path: Path, text: str) -> tuple[dict[str, Decision], dict[str, range]]:
    """The decisions, and the lines that each takes."""
    decisions: dict[str, Decision] = {}
    spans: dict[str, range] = {}
    lines = text.split("\n")
    entries = _entries(path, text.replace("\N{NO-BREAK SPACE}", " "))
    for (key, node), following in zip(entries, [*entries[1:], None], strict=False):
        task_id, first = str(key.value).strip(), key.start_mark.line
        try:
            value = _value(node)
            if _key(task_id) == "format_version":
                require_format(path, int(str(value)), FORMAT_VERSION)
                continue
            if task_id in decisions:
                raise ValueError(f"it is also on line {spans[task_id].start + 1}. Keep one of the two")
            decisions[task_id] = _decision(value)
        except ValueError as error:
            problem = first_problem(error) if isinstance(error, ValidationError) else error
            raise UserError(f"{path}, line {first + 1}, {task_id}: {problem}.") from None
        stop = following[0].start_mark.line if following else len(lines)
        while stop > first + 1 and lines[stop - 1].strip()[:1] in ("", "#"):
            stop -= 1
        spans[task_id] = range(first, stop)
    return decisions, spans


def _entries(path: Path, text: str) -> list[tuple[yaml.Node, yaml.Node]]:
    lines = text.split("\n")
    try:
        depth = 0
        for event in yaml.parse(text, _LOADER):
            if isinstance(event, yaml.ScalarEvent) and not event.style and (end := event.end_mark):
                _require_uncut(path, end.line + 1, "".join(lines[end.line : end.line + 1])[end.column :])
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST or isinstance(event, yaml.AliasEvent):
                line = event.start_mark.line + 1 if event.start_mark else 1
                raise UserError(
                    f"{path}, line {line}: an alias (*), or nesting more than {DEEPEST} deep. Write it out."
                )
        roots = [root for root in yaml.compose_all(text, _LOADER) if root.value]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1} ({''.join(lines[mark.line : mark.line + 1])[:40]!r})" if mark else path
        problem = getattr(error, "problem", None) or "it has a control character"
        raise UserError(f"{place}: {problem}. Indent with spaces, and quote text that holds a colon.") from None
    if not all(isinstance(root, yaml.MappingNode) for root in roots):
        raise UserError(f"{path} is not a decisions file. Write one entry a task, like `TASK_ID: drop`.")
    return [entry for root in roots for entry in root.value]


def _require_uncut(path: Path, line: int, rest: str) -> None:
    """YAML would silently take the colour in `instruction: Fill it with #ff0000` for a comment."""
    if re.match(r"\s+#\w", rest):
        raise UserError(f"{path}, line {line}: # starts a comment. Quote the text, or put a space after the #.")


def _value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        fields = {_key(str(key.value)): _value(item) for key, item in node.value}
        if len(fields) < len(node.value):
            raise ValueError("a key is given twice. Keep one")
        return fields
    return None if not getattr(node, "style", None) and node.value in ("", "~", "null") else node.value.strip()


def _key(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def _decision(value: Any) -> Decision:
    fields = _known(value if isinstance(value, dict) else {"decision": value}, tuple(Decision.model_fields))
    fields |= {key: str(fields[key]).lower().removesuffix(".") for key in _WORDS & fields.keys()}
    if isinstance(fields.get("checklist"), list):
        fields["checklist"] = [_question(item, number) for number, item in enumerate(fields["checklist"], start=1)]
    if isinstance(fields.get("sentences"), list):
        fields["sentences"] = list(map(_sentence, fields["sentences"]))
    if isinstance(fields.get("set_aside"), dict):
        fields["set_aside"] = {name: str(why).lower().replace("_", " ") for name, why in fields["set_aside"].items()}
    return Decision.model_validate(fields)


def _sentence(item: Any) -> dict[str, Any]:
    fields = _known(item if isinstance(item, dict) else {"text": item}, tuple(Sentence.model_fields))
    names = fields.get("changes", [])
    return fields | {
        "changes": re.findall(r"\w+", " ".join(map(str, names if isinstance(names, list) else [names])).lower())
    }


def _question(item: Any, number: int) -> Question:
    fields = _known(item if isinstance(item, dict) else {}, _QUESTION_KEYS)
    text, answer, options = fields.get("question"), fields.get("answer"), fields.get("options", [])
    if not isinstance(options, list) or not all(isinstance(part, str) for part in (text, answer, *options)):
        raise ValueError(f"question {number} needs a `question` and an `answer`, and `options` must be a list")
    question = make_question(number, str(text), options, str(answer))
    return Question.model_validate(
        {**question.model_dump(), "about": fields.get("about"), "made_by": fields.get("made_by", CURATOR)}
    )


def _known(fields: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    for key in fields:
        if key not in keys:
            raise ValueError(f"there is no key {key!r}. Use {', '.join(get_close_matches(key, keys, 1) or keys)}")
    return {key: value for key, value in fields.items() if value not in (None, "")}
