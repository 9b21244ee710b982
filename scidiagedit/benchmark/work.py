"""The work folder: `mine` writes its pairs, `annotate` its drafts, and `export` reads both."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict

from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.task import Annotation, Claim, Pair, Provenance, Question
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, Record, digest, write_atomic
from scidiagedit.svg.figure import Figure


class PairFile(Document):
    task_id: str
    provenance: Provenance
    figures: str
    """A digest of the two SVGs."""


class Completion(Record):
    """What a draft's leftovers bring with them, once a sentence asks for them."""

    checks: tuple[Check, ...] = ()
    questions: tuple[Question, ...] = ()
    supplied: tuple[str, ...] = ()
    """The pictures that come with the task if its instruction names them."""
    barred: str | None = None
    """Why no sentences could make it pass the proof."""


class Sentence(Record):
    text: str = ""
    changes: tuple[str, ...] = ()
    """The ids of the claims and leftovers that it asks for. With none, it asks for something that has no check."""
    remark: bool = False
    """Whether it only explains, and asks for nothing."""


Reason = Literal["struck", "consequence", "no change"]


class Wording(Record):
    """An instruction, with what became of each of a draft's claims and leftovers."""

    sentences: tuple[Sentence, ...] = ()
    set_aside: dict[str, Reason] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Those that it does not ask for. An output may have them or not."""
    by: str

    @property
    def text(self) -> str:
        return " ".join(filter(None, (sentence.text.strip() for sentence in self.sentences)))


class Draft(Document):
    """What `annotate` made of one pair, before curation."""

    FORMAT_VERSION = 2
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    figures: str
    """`PairFile.figures` of the pair that it describes."""
    settings: str
    proved_with: str = ""
    """`annotate.proved_with()` when it was made. Another release's proof does not hold for this one's checks."""
    annotation: Annotation | None
    held_back: str | None = None
    """Why it is not exported unless a curator completes it."""
    dropped: dict[str, int] = {}  # noqa: RUF012
    """How many checks and questions were dropped, by reason."""
    supplied: dict[str, bytes] = {}  # noqa: RUF012
    """The pictures that `annotation.supplied` and `completion.supplied` name."""
    leftovers: tuple[Claim, ...] = ()
    """What no edit explains, if it is held back."""
    completion: Completion = Completion()
    wording: Wording | None = None
    from_diff: Annotation | None = None
    """If a model wrote `annotation`: its wording, and the annotation that it started from, without the landmarks."""


class Quota(Record):
    """What a recipe allowed one paper."""

    pairs: tuple[str, ...]
    """Those that the build took come first."""
    spare: tuple[str, ...]
    """Those that gave a task which it did not take."""
    most: int | None


class Quotas(Document):
    """`quotas.json`, so that `export` keeps to the recipe of the last `build` of each paper."""

    papers: dict[str, Quota]


@dataclass(frozen=True)
class Work:
    folder: Path

    @property
    def ledger(self) -> Path:
        return self.folder / "ledger.jsonl"

    def quotas(self) -> dict[str, Quota]:
        path = self.folder / "quotas.json"
        return Quotas.load(path).papers if path.exists() else {}

    def save_quotas(self, papers: dict[str, Quota]) -> None:
        if papers != self.quotas():
            Quotas(papers=papers).save(self.folder / "quotas.json")

    def pair_folder(self, task_id: str) -> Path:
        return self.folder / "pairs" / task_id

    def task_ids(self) -> list[str]:
        """The ids of the kept pairs, sorted."""
        if not self.ledger.is_file():
            raise UserError(f"{self.folder} is not a work folder. Make one with `scidiagedit mine SOURCE --out WORK`.")
        return sorted(path.parent.name for path in self.folder.glob("pairs/*/pair.json"))

    def save_pair(self, pair: Pair) -> None:
        folder = self.pair_folder(pair.task_id)
        before, after = pair.before.self_contained(), pair.after.self_contained()
        # pair.json marks a complete pair, so it goes first and comes back last.
        (folder / "pair.json").unlink(missing_ok=True)
        write_atomic(folder / "before.svg", before)
        write_atomic(folder / "after.svg", after)
        record = PairFile(task_id=pair.task_id, provenance=pair.provenance, figures=digest(before, after))
        record.save(folder / "pair.json")

    def pair_file(self, task_id: str) -> PairFile:
        return PairFile.load(self.pair_folder(task_id) / "pair.json")

    def pair(self, task_id: str) -> Pair:
        folder = self.pair_folder(task_id)
        before, after = (Figure.from_svg((folder / name).read_bytes()) for name in ("before.svg", "after.svg"))
        return Pair(task_id, before, after, self.pair_file(task_id).provenance)

    def save_draft(self, task_id: str, draft: Draft) -> None:
        draft.save(self.draft_path(task_id))

    def draft(self, task_id: str) -> Draft | None:
        """The pair's draft, unless there is none or the figures have changed since."""
        path = self.draft_path(task_id)
        draft = Draft.load(path) if path.exists() else None
        return draft if draft and draft.figures == self.pair_file(task_id).figures else None

    def remove_draft(self, task_id: str) -> None:
        self.draft_path(task_id).unlink(missing_ok=True)

    def draft_path(self, task_id: str) -> Path:
        return self.folder / "drafts" / f"{task_id}.json"
