"""What an editor is given, what it may return, and how it can fail.

The smallest editor is one function:

    def edit(request):
        return request.svg.replace("Encoder", "Decoder")
"""

from typing import Literal

from scidiagedit.core.files import Record
from scidiagedit.editors.host.scidiagedit import Edit as Edit
from scidiagedit.editors.host.scidiagedit import EditRequest as EditRequest
from scidiagedit.editors.host.scidiagedit import Unavailable as Unavailable

FailureCategory = Literal["raised", "timed_out", "exited", "no_output", "unreadable", "refused", "cut_off"]


class Failure(Record):
    """Why an editor has no output for a task. The task scores 0."""

    category: FailureCategory
    detail: str
