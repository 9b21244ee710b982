"""Datasets by name on the Hugging Face Hub. The library reads `HF_ENDPOINT`, `HF_TOKEN` and `HF_HUB_OFFLINE`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError, RevisionNotFoundError

from scidiagedit.core.errors import UserError, is_disk_full

_NAME = re.compile(r"(?:(?:https?://(?:huggingface|hf)\.co|hf:/)/datasets/)?(\w[\w.-]*/\w[\w.-]*)/?", re.ASCII)


def repo_name(text: str) -> str | None:
    """`owner/name`, from that or from the dataset's address."""
    found = _NAME.fullmatch(text.strip())
    return found[1] if found else None


def fetch(source: str) -> Path:
    """A folder as it is, or a dataset on the Hub as a folder in the library's cache."""
    if Path(source).is_dir():
        return Path(source)
    repo = repo_name(source)
    if repo is None or Path(source).exists():
        raise UserError(f"{source} is not a folder. Name the dataset's folder, or its name on the Hub (owner/name).")
    with hub_errors(f"{source} is not a folder, and downloading it from the Hub"):
        return Path(HfApi().snapshot_download(repo, repo_type="dataset"))


def fetch_converted(repo: str) -> Path | None:
    """The Hub's own Parquet copy of a dataset that was uploaded in another form, if it has made one."""
    with hub_errors(f"downloading {repo} from the Hub"), suppress(RevisionNotFoundError):
        return Path(HfApi().snapshot_download(repo, repo_type="dataset", revision="refs/convert/parquet"))
    return None


@contextmanager
def hub_errors(doing: str) -> Iterator[None]:
    """Turn the library's failures into one line. It raises a dozen unrelated classes, its HTTP client's among them."""
    try:
        yield
    except Exception as error:
        if isinstance(error, UserError) or is_disk_full(error):
            raise
        # A download reports the Hub's answer as a file that is missing from the cache.
        answers = (each for each in (error, error.__cause__) if isinstance(each, HfHubHTTPError))
        status = next((answer.response.status_code for answer in answers), None)
        if isinstance(error, RepositoryNotFoundError) or status in (401, 403):
            fix = "Check the name, and that HF_TOKEN holds a token with the right to it."
        elif status == 429:
            fix = "The Hub limits requests. Wait some minutes, then run the command again."
        else:
            fix = "Check the connection to the Hub, then run the command again."
        reason = f"HTTP {status}" if status else " ".join(str(error).split())[:200].rstrip(".")
        raise UserError(f"{doing} failed ({reason}). {fix}") from error
