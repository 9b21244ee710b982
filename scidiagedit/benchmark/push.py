"""Publishing a dataset on the Hub, without the figures that may not be passed on."""

import logging
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, DatasetCard, HfApi

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.folder import CARD_FILE, edited_name, sha256
from scidiagedit.benchmark.hub import hub_errors, repo_name
from scidiagedit.benchmark.hub_history import PUSHES_FILE, Pushes, Repository, Stored, withdrawn
from scidiagedit.benchmark.info import INFO_FILE, Info
from scidiagedit.benchmark.licences import licence_name, may_publish, permits
from scidiagedit.core.errors import UserError
from scidiagedit.core.pages import one_line
from scidiagedit.core.phrases import counted

log = logging.getLogger(__name__)

GENERATED_CARD = "README.generated.md"
# Enough to recognise why a file is listed.
TASKS_NAMED = 5

Consent = Callable[[list[str]], bool]
"""Is given a line for each file that would be erased, and says whether to erase them."""


@dataclass(frozen=True)
class Pushed:
    url: str
    info: Info
    """Of the public copy."""
    erased: int
    """How many data files of earlier pushes were erased from the history."""


def require_repo(repo: str) -> str:
    name = repo_name(repo)
    if name is None:
        raise UserError(f"cannot push to {repo!r}. Name the dataset on the Hub as owner/name.")
    return name


def push(
    folder: Path, repo: str, *, private: bool = False, keep_removed: bool = False, consent: Consent = lambda _: False
) -> Pushed:
    """Replace the dataset in `repo`, in one commit. Only files written here are uploaded, never `folder`'s own.

    Raises `UserError`, after that commit, if any commit still holds a figure that is withheld or was removed.
    """
    dataset, repo = Dataset.open(folder), require_repo(repo)
    if dataset.info.withheld:
        raise UserError(f"{folder} lacks the figures of some tasks. Push the whole dataset, which `rebuild` makes.")
    history = dataset.info.history
    if history.credit and not permits(history.annotation_licence):
        raise UserError(
            f"the annotations in {folder} are by {history.credit}, and their licence "
            f"({licence_name(history.annotation_licence)}) does not allow publishing them. Ask their makers."
        )
    with tempfile.TemporaryDirectory(dir=folder, prefix=".push-") as scratch:
        copy = Path(scratch) / "public"
        info = write_dataset(
            dataset.tasks(),
            copy,
            name=dataset.info.name,
            history=lambda: history,
            withhold=lambda task: not may_publish(task.provenance),
            repo=repo,
            copy_of=dataset.info,
        )
        with hub_errors(f"pushing {folder} to {repo}"):
            public, remote = Dataset(copy, info), Repository(HfApi(), repo, Path(scratch) / "earlier")
            url = remote.api.create_repo(repo, repo_type="dataset", private=private or None, exist_ok=True)
            record, stored = _commit(public, dataset.info, remote, private)
            erased = _withdraw(withdrawn(stored, record, public, removed=not keep_removed), remote, consent)
    return Pushed(str(url), info, erased)


def _commit(public: Dataset, whole: Info, remote: Repository, private: bool) -> tuple[Pushes, list[Stored]]:
    """Returns the record of all pushes, and the data files that the repository had before this one."""
    state = remote.api.dataset_info(remote.name)
    if private and not state.private:
        raise UserError(f"{remote.name} exists and is public. Make it private on the Hub, or leave out --private.")
    head = str(state.sha)
    tree = remote.tree(head)
    record, written = Pushes(), {}
    if {INFO_FILE, PUSHES_FILE} <= tree.keys():
        record = Pushes.load(remote.download(PUSHES_FILE, head))
        written = Info.load(remote.download(INFO_FILE, head)).files
    elif foreign := sorted(tree.keys() - {".gitattributes"}):
        raise UserError(
            f"{remote.name} holds files that scidiagedit did not push ({foreign[0]}). Choose a new repository."
        )
    stored = remote.stored(record)
    record = record.after(public, stored)
    record.save(public.folder / PUSHES_FILE)

    uploads = {name: public.folder / name for name in (INFO_FILE, PUSHES_FILE, *public.info.files)}
    contents = {
        name: entry.lfs.sha256 if entry.lfs else sha256(remote.download(name, head))
        for name, entry in tree.items()
        if name in written or name in public.info.files or name == GENERATED_CARD
    }
    ours = {*written.values(), *public.info.files.values()}
    edited = {name: found for name, found in contents.items() if found not in ours}
    if CARD_FILE in edited:
        uploads[GENERATED_CARD] = uploads[CARD_FILE]
        uploads[CARD_FILE] = _with_data_files(remote.download(CARD_FILE, head), uploads[GENERATED_CARD])
        log.warning("%s was edited on the Hub, and is kept. The new card is %s.", CARD_FILE, GENERATED_CARD)
    for name in sorted(edited.keys() & uploads.keys() - {CARD_FILE}):
        aside = edited_name(Path(name), edited[name]).as_posix()
        uploads[aside] = remote.download(name, head)
        log.warning("%s was edited on the Hub. That version is now %s.", name, aside)
    outdated = contents.keys() - edited.keys() - uploads.keys()
    remote.api.create_commit(
        remote.name,
        [
            *(CommitOperationDelete(name, is_folder=False) for name in sorted(outdated)),
            *(CommitOperationAdd(name, path) for name, path in sorted(uploads.items())),
        ],
        commit_message=f"Publish the tasks with content hash {whole.short_hash}",
        repo_type="dataset",
        parent_commit=head,
    )
    return record, stored


def _with_data_files(edited: Path, generated: Path) -> Path:
    """A card's header tells `load_dataset` the data files, whose names change. All else in it stays the user's."""
    card, (default,) = DatasetCard.load(edited), DatasetCard.load(generated).data["configs"]
    configs = {config.get("config_name"): config for config in card.data.get("configs") or ()}
    configs["default"] = configs.get("default", {}) | default
    card.data["configs"] = list(configs.values())
    card.save(edited)
    return edited


def _withdraw(found: Mapping[Stored, list[str]], remote: Repository, consent: Consent) -> int:
    """Erase those of the files that we pushed, and fail if any is left. Returns how many were erased."""
    ours = [file for file in found if file.ours]
    agreed = bool(ours) and consent([_holding(file, found[file]) for file in ours])
    if agreed:
        remote.erase(ours)
    there = remote.large_files() if found else {}
    if not (left := [file for file in found if file.sha256 in there]):
        return len(ours)
    if ours and not agreed:
        left = ours
        fix = "Push again with --rewrite-history. If tasks were removed and may still be shared, add --keep-removed."
    else:
        fix = "Delete it under Storage in the repository's settings. scidiagedit erases only what it pushed."
    raise UserError(
        f"the dataset is pushed, but figures that are withheld or removed can still be downloaded from {remote.name}, "
        f"in {counted(len(left), 'file')}: {'; '.join(_holding(file, found[file]) for file in left)}. {fix}"
    )


def _holding(file: Stored, task_ids: list[str]) -> str:
    more = f" and {len(task_ids) - TASKS_NAMED} more" if len(task_ids) > TASKS_NAMED else ""
    return one_line(f"{file} holds {', '.join(task_ids[:TASKS_NAMED])}{more}")
