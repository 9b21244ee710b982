"""The `vectorize` command."""

import json

import pytest

from scidiagedit.convert import batch
from tests.support.command import scidiagedit
from tests.support.in_process import InProcess, command  # noqa: F401
from tests.support.model_server import ModelServer
from tests.support.pdfs import box, document, picture_of


@pytest.fixture
def figure(tmp_path):
    document(box("Encoder", 20, 40)).save(path := tmp_path / "réseau 1.pdf")
    return path


@pytest.fixture
def run(command, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setattr(batch, "Workers", InProcess)
    return lambda *given, **options: command("vectorize", *given, "--out", tmp_path / "out", "--jobs", 1, **options)


def test_one_bad_file_does_not_stop_the_others(figure, tmp_path):
    (tmp_path / "notes.pdf").write_text("not a figure")
    (tmp_path / "scan.png").write_bytes(picture_of(box("Decoder", 20, 40), 1))
    files, out = (tmp_path / "notes.pdf", figure, tmp_path / "scan.png"), tmp_path / "my figures"
    done = scidiagedit("vectorize", *files, "--out", out, "--no-ocr", "--jobs", 1, check=False)
    assert done.returncode == 1
    assert "notes.pdf: it is not a PDF" in done.stderr
    assert done.stdout.splitlines() == [
        f"{out}/réseau 1.svg: live, 100.0% of ink agrees, 100% of words live",
        f"{out}/scan.svg: pixels, 100.0% of ink agrees",
    ]
    assert "data:image/png;base64," in (out / "scan.svg").read_text()


def test_a_second_run_converts_only_what_changed(run, figure, tmp_path, monkeypatch):
    first = run(figure).stdout
    with monkeypatch.context() as patch:
        patch.setattr(batch, "vectorize", lambda *given, **options: pytest.fail("converted again"))
        assert run(figure).stdout == first
    document(box("Decoder", 20, 40)).save(figure)
    run(figure)
    assert "Decoder" in (tmp_path / "out" / "réseau 1.svg").read_text()


def test_an_svg_that_the_user_edited_is_never_overwritten(run, figure, tmp_path):
    run(figure)
    written = tmp_path / "out" / "réseau 1.svg"
    written.write_text(edited := written.read_text().replace("Encoder", "Mine"))
    assert "is not as vectorize wrote it" in run(figure, check=False).stderr
    assert written.read_text() == edited


def test_two_files_of_one_name_do_not_overwrite_each_other(run, figure, tmp_path):
    figure.with_suffix(".png").write_bytes(picture_of("", 1))
    assert "has the same name" in run(figure, figure.with_suffix(".png"), check=False).stderr
    assert "Encoder" in (tmp_path / "out" / "réseau 1.svg").read_text()


def test_a_receipt_from_a_newer_release_is_refused_by_name(run, figure, tmp_path):
    run(figure)
    receipt = tmp_path / "out" / batch.RECEIPTS / "réseau 1.json"
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"format_version": 99}))
    assert "format version 99" in run(figure, check=False).stderr


def test_the_model_option_sends_rasters_to_the_server_and_reports_a_refusal(run, tmp_path, monkeypatch):
    (tmp_path / "scan.png").write_bytes(picture_of("20 20 200 60 re f", 1))
    monkeypatch.setattr("scidiagedit.convert.redraw.read_text", lambda picture: [])
    with ModelServer('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1200 480"></svg>') as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        done = run(tmp_path / "scan.png", "--model", "scripted", "--no-ocr")
    assert server.calls == 2
    assert "the model's drawing was refused" in done.stderr
