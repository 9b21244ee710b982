"""The two editors that test the scoring: one changes nothing, and one returns the author's revision."""

from scidiagedit.benchmark.task import Task
from scidiagedit.editors.base import Attempt, Editor
from scidiagedit.editors.output import returned
from scidiagedit.editors.protocol import EditRequest


class Identity(Editor):
    name = identity = "identity"
    repeatable = True

    def edit(self, request: EditRequest) -> Attempt:
        return Attempt(returned(request.figure, request.figure))


class Oracle(Identity):
    """It is shown the author's revision in place of the input, and returns what it is shown."""

    name = identity = "oracle"

    def edit(self, request: EditRequest) -> Attempt:
        # Its panels are not the input's, so they travel with it.
        return Attempt(request.figure.self_contained().encode())


def request_for(task: Task, editor: Editor | None = None) -> EditRequest:
    """The only way from a task to an editor. Nothing of the target passes, except to the oracle."""
    if isinstance(editor, Oracle):
        return EditRequest(task.task_id, task.target, task.annotation.instruction, task.target_image)
    return EditRequest(
        task.task_id, task.input, task.annotation.instruction, task.input_image, task.annotation.supplied
    )
