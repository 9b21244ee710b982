"""The errors that a user can act on. Their messages name the item and the fix."""

import errno


class UserError(Exception):
    """A mistake in use or in an input. The command line prints it as one line."""


class ItemError(UserError):
    """One paper, figure or task cannot be handled. A batch records the reason and goes on."""


class StopRun(UserError):
    """Going on would do harm or is pointless (a block, a bad key, a spent budget). Finished work is kept."""


def is_disk_full(error: BaseException | None) -> bool:
    """That is never one item's fault, so it must end the run, and not be recorded against the item."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
