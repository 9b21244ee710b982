"""What the editors that ask a model have in common: telling the model's failures from the server's."""

import re
from abc import abstractmethod
from importlib.resources import files
from pathlib import Path

from scidiagedit.editors.base import Attempt, Editor, failed
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.llm.failures import MODERATED, BadReply, Rejected
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import likely_usage
from scidiagedit.llm.usage import Usage

_TOO_LONG = re.compile(r"context.(length|window|size)|too (long|large)|token count|maximum.{0,30}tokens|HTTP 413", re.I)


def failure_of(error: BadReply | Rejected) -> Failure:
    """Raises the error again if it is not the model's fault."""
    if isinstance(error, BadReply):
        return failed("cut_off" if error.cut_off else "refused" if error.refused else "no_output", str(error))
    # A figure that is too much for the model is the model's limit. Any other rejection may be our mistake.
    if _TOO_LONG.search(str(error)) or MODERATED.search(str(error)):
        return failed("refused", str(error))
    raise error


class Prompted(Editor):
    def __init__(self, kind: str, model: Model, *settings: object) -> None:
        self.model = model
        self.name = f"{kind} ({model.name})"
        self.prompt = (files("scidiagedit.editors") / "prompts" / f"{kind.replace('-', '_')}.txt").read_text("utf-8")
        self.identity = [kind, model.settings.fingerprint, self.prompt, *settings]

    @abstractmethod
    def ask(self, model: Model, request: EditRequest) -> tuple[bytes | Failure, str]:
        """The outcome, and what else the model said."""

    def edit(self, request: EditRequest) -> Attempt:
        model, trace = self.model.metered(), ""
        outcome: bytes | Failure
        try:
            outcome, trace = self.ask(model, request)
        except (BadReply, Rejected) as error:
            outcome = failure_of(error)
        return Attempt(outcome, model.usage.seconds, model.usage.cost, trace, model.usage)

    def keep_replies_in(self, folder: Path) -> None:
        self.model = self.model.caching_in(folder)

    def one_call(self, input_tokens: int, output_tokens: int) -> Usage:
        return likely_usage(self.model.settings.price, input_tokens, output_tokens)
