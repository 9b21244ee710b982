"""Whose fault an error is. The messages are invented, in the forms that these clients print."""

import shlex
import socket
import sys

import pytest

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.editors.outage import WAITING, raise_if_outage
from tests.support.editing import edit_request, opened, write
from tests.support.model_server import ModelServer, error

LOW_CREDIT = error(400, "Your credit balance is too low to access the API.", "invalid_request_error")
WITH_THE_SDK = """
    import sys, openai

    def edit(request, url):
        client = openai.OpenAI(base_url=url, api_key="none", max_retries=0)
        return client.chat.completions.create(model="m", messages=[]).choices[0].message.content

    if __name__ == "__main__":
        edit(None, sys.argv[1])
"""


def blame(line, instruction="Rename it."):
    try:
        raise_if_outage([line], edit_request(instruction))
    except ItemError:
        return "outage"
    except StopRun:
        return "stop"
    return "editor"


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("anthropic.APIStatusError: Error code: 529 - {'type': 'error'}", "outage"),
        ("API Error: 500 {}", "outage"),
        ("requests.exceptions.HTTPError: 502 Server Error: Bad Gateway for url: /v1", "outage"),
        ("httpx.HTTPStatusError: Client error '429 Too Many Requests' for url '/v1'", "outage"),
        ("urllib.error.HTTPError: HTTP Error 504: Gateway Timeout", "outage"),
        ("google.genai.errors.ServerError: 503 UNAVAILABLE. {}", "outage"),
        ("AxiosError: Request failed with status code 503", "outage"),
        ("Error: connect ECONNREFUSED 127.0.0.1:8000", "outage"),
        ("curl: (22) The requested URL returned error: 503", "outage"),
        ("openai.APITimeoutError: Request timed out.", "outage"),
        ("openai.BadRequestError: Error code: 400 - You have insufficient credit", "stop"),
        ("openai.RateLimitError: Error code: 429 - {'type': 'insufficient_quota'}", "stop"),
        ("Credit balance is too low", "stop"),
        ("OSError: [Errno 28] No space left on device", "stop"),
        ("openai.BadRequestError: Error code: 400 - the context length is 512 tokens", "editor"),
        ("KeyError: 503", "editor"),
        ("lxml.etree.XMLSyntaxError: tag mismatch, line 503, column 429", "editor"),
        ("RuntimeError: insufficient funds of patience, and budget exceeded", "editor"),
        ("TimeoutError: gave up after 500 steps", "editor"),
    ],
)
def test_an_outage_is_known_by_its_words(line, fault):
    assert blame(line) == fault


def test_words_that_an_error_quotes_from_the_task_are_no_outage():
    said = "ValueError: no label 'Service unavailable'"
    assert (blame(said), blame(said, "Remove “Service Unavailable”.")) == ("outage", "editor")


def test_a_command_whose_sdk_gets_a_503_is_not_scored(tmp_path):
    script = write(tmp_path / "edit.py", WITH_THE_SDK)
    with ModelServer(error(503, "Down")) as server, opened(f"cmd:{sys.executable} {script} {server.url}") as editor:  # noqa: SIM117
        with pytest.raises(ItemError, match=r"unavailable.*503"):
            editor.edit(edit_request())


def test_a_plugin_that_is_told_of_low_credit_stops_the_run(tmp_path):
    plugin = write(tmp_path / "edit.py", WITH_THE_SDK)
    with ModelServer(LOW_CREDIT) as server, opened(plugin, options={"url": server.url}) as editor:
        with pytest.raises(StopRun, match=r"BadRequestError at edit.py, line 6.*credit balance"):
            editor.edit(edit_request())
        server.answer = error(400, "The prompt is malformed")
        assert editor.edit(edit_request()).outcome.category == "raised"


@pytest.mark.parametrize("command", ["echo 'API Error: 529'", """echo '{"error": {"code": 503}}' > output.svg"""])
def test_an_outage_is_seen_though_the_command_ends_well(command):
    with opened(f"cmd:{command}") as editor, pytest.raises(ItemError, match="unavailable"):
        editor.edit(edit_request())


def test_an_outage_that_a_command_got_over_does_not_excuse_its_crash():
    code = shlex.quote("print('HTTP 503, trying again'); 1 / 0")
    with opened(f"cmd:{sys.executable} -c {code}") as editor:
        assert editor.edit(edit_request()).outcome.category == "exited"


SWALLOWS = """
    import openai

    async def edit(request, url, gives):
        client = openai.AsyncOpenAI(base_url=url, api_key="none", max_retries=0)
        try:
            await client.chat.completions.create(model="m", messages=[])
        except Exception:
            pass
        return {"nothing": None, "input": request.svg, "edit": request.svg.replace("</svg>", "<g/></svg>")}[gives]
"""


@pytest.mark.parametrize("gives", ["nothing", "input", "edit"])
def test_an_outage_that_a_plugin_catches_excuses_only_its_giving_up(tmp_path, gives):
    plugin = write(tmp_path / "edit.py", SWALLOWS)
    replies = [error(503, "Down"), "Fine", error(400, "The prompt is malformed"), LOW_CREDIT]
    with ModelServer(first=replies) as server, opened(plugin, options={"url": server.url, "gives": gives}) as editor:
        excused = [editor.edit(edit_request()).excuse is not None for _ in replies]
    assert excused == [gives != "edit", False, False, gives != "edit"]


def test_a_command_that_falls_back_on_its_input_is_excused():
    with opened("cmd:echo 'Connection error.'; cp input.svg output.svg") as editor:
        assert "Connection error" in editor.edit(edit_request()).excuse


HANGS = """
    import socket, sys

    def edit(request, port, busy=False):
        connection = socket.create_connection(("127.0.0.1", port))
        while busy:
            pass
        connection.recv(1)

    if __name__ == "__main__":
        edit(None, int(sys.argv[1]))
"""


def test_time_that_runs_out_on_a_silent_server_is_excused_and_an_endless_loop_is_not(tmp_path):
    script = write(tmp_path / "edit.py", HANGS)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        forms = [(script, {"port": port}), (f"cmd:{sys.executable} {script} {port}", {})]
        for (spec, options), excuse in zip(
            [*forms, (script, {"port": port, "busy": True})], [WAITING] * 2 + [None], strict=True
        ):
            with opened(spec, options=options, timeout=1) as editor:
                attempt = editor.edit(edit_request())
            assert (attempt.outcome.category, attempt.excuse) == ("timed_out", excuse)
