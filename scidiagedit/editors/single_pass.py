"""The paper's single-pass baseline: a chat model reads the SVG and writes the whole of it again."""

from scidiagedit.editors.base import failed
from scidiagedit.editors.output import returned, svg_file
from scidiagedit.editors.prompted import Prompted
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.editors.supplied import supplied_parts
from scidiagedit.llm.messages import Part, likely_tokens
from scidiagedit.llm.model import Model
from scidiagedit.llm.usage import Usage


class SinglePass(Prompted):
    """With `picture`, the model also sees the figure drawn. In the paper it does not.

    Without `show_supplied`, it is told only the names and sizes of the supplied pictures, for a model that cannot see.
    """

    def __init__(self, model: Model, *, picture: bool = False, show_supplied: bool = True) -> None:
        super().__init__("single-pass", model, picture, *([] if show_supplied else ["supplied pictures unseen"]))
        self._picture, self._show_supplied = picture, show_supplied

    def ask(self, model: Model, request: EditRequest) -> tuple[bytes | Failure, str]:
        # A malformed SVG is not sent back for repair: that would be a second pass.
        reply = model.ask(self._parts(request), system=self.prompt)
        outcome = returned(reply, request.figure)
        if isinstance(outcome, Failure):
            return outcome, ""
        if svg_file(outcome):
            return outcome, reply.replace(outcome.decode().strip(), "[the SVG]")
        if "<svg " in reply:
            return failed("cut_off", "the reply's SVG does not end"), reply
        return failed("no_output", "the reply holds no SVG"), reply

    def estimate(self, request: EditRequest) -> Usage:
        return self.one_call(likely_tokens([self.prompt, *self._parts(request)]), likely_tokens([request.svg]))

    def _parts(self, request: EditRequest) -> list[Part]:
        text = f"The figure:\n\n{request.svg}\n\nThe instruction:\n\n{request.instruction}"
        drawn = [request.picture] if self._picture else []
        return [*drawn, text, *supplied_parts(request, shown=self._show_supplied)]
