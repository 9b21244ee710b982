"""Where comparisons run: in local processes, or on a Dask cluster."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.core.parallel import Workers
from scidiagedit.mining.archive import MAX_BYTES
from scidiagedit.mining.job import TIME_LIMIT, Job, Outcome, code_digest
from scidiagedit.mining.steps import Runner

CONNECT_SECONDS = 10

_on_this_thread = threading.local()


def run(job: Job) -> Outcome:
    # Imported here, so that the coordinator never loads the native libraries.
    from scidiagedit.mining.compare import compare

    return compare(job)


@contextmanager
def open_runner(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Runner, int]]:
    """A function that any thread may call, and how many calls to make at once."""
    if scheduler:
        with _cluster(scheduler, jobs) as opened:
            yield opened
        return
    with Workers(jobs) as workers:
        yield (lambda job: workers.call(run, job, timeout=TIME_LIMIT)), workers.jobs


@contextmanager
def _cluster(address: str, jobs: int | None) -> Iterator[tuple[Runner, int]]:
    try:
        import dask
        import distributed
    except ImportError:
        raise UserError("--scheduler needs Dask. In a clone of scidiagedit, run `pip install '.[cluster]'`.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(f"no Dask scheduler answers at {address}. Give its address, like tcp://HOST:8786.") from None

    def remotely(job: Job) -> Outcome:
        try:
            outcome: Outcome = client.submit(_in_own_process, job, code_digest(), pure=False).result()
        except (ItemError, StopRun):
            raise
        except Exception as error:
            raise StopRun(
                f"the cluster failed ({type(error).__name__}: {error}). "
                "Check that its workers have this release of scidiagedit, and run the command again to resume."
            ) from None
        return outcome

    # Each paper travels once, as an argument. Dask advises against that, for data that many tasks share.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": 4 * MAX_BYTES}):
        threads = sum(client.nthreads().values())
        if not threads and not jobs:
            raise UserError(f"the cluster at {address} has no workers. Start some, or give --jobs to wait for them.")
        yield remotely, jobs or threads


def _in_own_process(job: Job, code: str) -> Outcome:
    """As locally: the native libraries are not thread-safe, and a crash or a hang must cost one comparison."""
    if code != code_digest():
        raise StopRun("a worker of the cluster has another release of scidiagedit. Install this one on all of them.")
    if not hasattr(_on_this_thread, "workers"):
        _on_this_thread.workers = Workers(1)
    outcome: Outcome = _on_this_thread.workers.call(run, job, timeout=TIME_LIMIT)
    return outcome
