"""Scripted agents and Coaches for `ModelServer`. They follow a rule, and what they do is no model's work."""

import json
import re

import pytest

from scidiagedit.core.confinement import can_confine
from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.editors.agent.tools import Tools
from scidiagedit.editors.agent.workspace import Workspace
from scidiagedit.editors.protocol import EditRequest
from scidiagedit.llm.messages import ToolCall
from tests.support.diagrams import diagram
from tests.support.in_process import InProcess
from tests.support.model_server import calls
from tests.support.plain_tasks import png

FRONT_MATTER = "---\nname: small\ndescription: A skill for tests.\n---\n"

needs_bubblewrap = pytest.mark.skipif(not can_confine(), reason="bubblewrap is missing or cannot run here")


def request_of(figure=None, instruction="Rename Encoder to Backbone."):
    return EditRequest("task", figure or diagram(), instruction, png("white"))


def tools_in(folder, figure=None, skill=None):
    """A function that calls a tool as the model does, with the workspace as an attribute."""
    folder.mkdir()
    tools = Tools(Workspace(folder, request_of(figure), skill), list(TOOLS), InProcess(), None)

    def call(name, /, **arguments):
        return tools.call(ToolCall(id="1", name=name, arguments=json.dumps(arguments), echo={}), 600)

    call.workspace = tools.workspace
    return call


def in_turn(*replies):
    """A model that gives these replies in each conversation. One that is a function is given the request."""

    def model(request):
        reply = replies[min(request.turns, len(replies) - 1)]
        return reply(request) if callable(reply) else reply

    return model


def id_of(words, text):
    """Of the first label with these words in a listing or in an SVG."""
    found = re.search(rf'^(\S+) text \[.*?\] "{re.escape(words)}"|id="([^"]+)"[^<>]*>{re.escape(words)}<', text, re.M)
    return found[1] or found[2]


def edits(*changes):
    return calls(("edit-elements", {"edits": changes}))


def renames(old="Encoder", new="Backbone"):
    """The two replies that change one label."""
    return (
        calls(("list-elements", {"kind": "text"})),
        lambda request: edits({"id": id_of(old, request.results[-1]), "text": new}),
    )


def write_skill(folder, body=""):
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(FRONT_MATTER + body, encoding="utf-8")
    return folder


def appends(line, rationale="Scripted."):
    edit = {"action": "edit_file", "path": "SKILL.md", "operator": "append", "anchor": "", "content": line}
    return {"rationale": rationale, "edits": [edit]}


def by_step(*patches):
    """A Coach with a reply for each step, or a list of them for its rounds."""

    def coach(request):
        rounds = patches[len(re.findall(r"^- \d+: ", request.text, re.M)) - 1]
        return rounds[request.turns] if isinstance(rounds, list) else rounds

    return coach
