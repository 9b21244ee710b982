"""Publishing a dataset on the Hub, without the figures that may not be passed on."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.hub import hub_errors, repo_name
from scidiagedit.benchmark.info import INFO_FILE, Info
from scidiagedit.benchmark.licences import licence_name, may_publish, permits
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document

PUSHES_FILE = "pushes.json"


class Pushes(Document):
    """Every data file that was ever pushed to a repository, with the tasks whose figures it holds."""

    tasks: dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Pushed:
    url: str
    info: Info
    """Of the public copy."""
    erased: int
    """Data files of earlier pushes that were erased from the history, because a figure in them is now withheld."""


def require_repo(repo: str) -> str:
    name = repo_name(repo)
    if name is None:
        raise UserError(f"cannot push to {repo!r}. Name the dataset on the Hub as owner/name.")
    return name


def push(folder: Path, repo: str, *, private: bool = False) -> Pushed:
    """Replace the dataset in `repo`, in one commit. Only files written here are uploaded, never `folder`'s own."""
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
        public = Path(scratch) / "public"
        info = write_dataset(
            dataset.tasks(),
            public,
            name=dataset.info.name,
            history=lambda: history,
            withhold=lambda task: not may_publish(task.provenance),
            repo=repo,
            copy_of=dataset.info,
        )
        with hub_errors(f"pushing {folder} to {repo}"):
            return _upload(Dataset(public, info), dataset.info, repo, private, Path(scratch) / "earlier")


def _upload(public: Dataset, whole: Info, repo: str, private: bool, scratch: Path) -> Pushed:
    api = HfApi()
    url = api.create_repo(repo, repo_type="dataset", private=private or None, exist_ok=True)
    state = api.dataset_info(repo)
    if private and not state.private:
        raise UserError(f"{repo} exists and is public. Make it private on the Hub, or leave out --private.")
    present = set(api.list_repo_files(repo, repo_type="dataset", revision=state.sha)) - {".gitattributes"}

    def download(name: str) -> Path:
        return Path(api.hf_hub_download(repo, name, repo_type="dataset", revision=state.sha, local_dir=scratch))

    ours = {INFO_FILE, PUSHES_FILE}
    earlier = Pushes.load(download(PUSHES_FILE)).tasks if ours <= present else {}
    old = {*ours, *Info.load(download(INFO_FILE)).files} if ours <= present else set()
    new = {*ours, *public.info.files}
    if foreign := sorted((present - old) & new if old else present):
        raise UserError(f"{repo} holds files that scidiagedit did not push ({foreign[0]}). Choose a new repository.")

    held = {path: tuple(public.task_ids(split)) for split, path in public.info.data.items()}
    Pushes(tasks=earlier | held).save(public.folder / PUSHES_FILE)
    api.create_commit(
        repo,
        [
            *(CommitOperationDelete(name, is_folder=False) for name in sorted((old - new) & present)),
            *(CommitOperationAdd(name, public.folder / name) for name in sorted(new)),
        ],
        commit_message=f"Publish the tasks with content hash {whole.short_hash}",
        repo_type="dataset",
        parent_commit=state.sha,
    )

    # A deleted file can still be downloaded from an earlier commit. This is repeated on every push, in case one fails.
    withheld = {listing.task_id for listing in public.listings()} - set(public.task_ids())
    tainted = {path for path, task_ids in earlier.items() if withheld.intersection(task_ids)}
    stored = api.list_lfs_files(repo, repo_type="dataset") if tainted else ()
    doomed = [file for file in stored if file.filename in tainted]
    api.permanently_delete_lfs_files(repo, doomed, repo_type="dataset")
    return Pushed(str(url), public.info, len(doomed))
