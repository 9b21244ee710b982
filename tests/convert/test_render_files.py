import io
import json

import pymupdf
import pytest
from PIL import Image

from scidiagedit.convert import render_files as batch
from scidiagedit.convert.render_files import render_files
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.svg.render import render, renderer_id
from tests.support.command import scidiagedit
from tests.support.diagrams import diagram, label
from tests.support.drawing import BLUE, FULL, RED, document, figure, swatch
from tests.support.failing import draw_or_fail

BLUE_SVG = document(f'<rect {FULL} fill="blue"/>')


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def outcomes(paths, out, **options):
    return [result for _, result in render_files(paths, out, size=40, jobs=1, **options)]


def test_the_command_draws_each_figure_warns_and_goes_on_after_a_bad_one(tmp_path):
    lacking = '<text id="t" y="50">\ue000</text>'
    files = [write(tmp_path / "broken.svg", "<svg>"), tmp_path / "absent.svg"]
    files += [write(tmp_path / "é v1.2.SVG", document(lacking)), write(tmp_path / "photo.png", swatch(BLUE))]
    done = scidiagedit("render", *files, "--out", tmp_path / "my out", "--size", 80, "--jobs", 1, check=False)
    assert done.returncode == 1
    assert done.stdout.splitlines() == [str(tmp_path / "my out" / name) for name in ("é v1.2.png", "photo.png")]
    for said in ("broken.svg: the SVG is not well-formed", "absent.svg: there is no such file", "U+E000", "2 of 4"):
        assert said in done.stderr
    with Image.open(tmp_path / "my out" / "é v1.2.png") as picture:
        assert picture.tobytes() == render(figure(lacking), 80).tobytes()
        assert renderer_id() in picture.info["Software"]


@pytest.mark.parametrize("to", ["png", "pdf"])
def test_it_replaces_its_own_files_and_never_the_users(tmp_path, to):
    ours, theirs = write(tmp_path / "a.svg", BLUE_SVG), write(tmp_path / "b.svg", BLUE_SVG)
    original = write(tmp_path / f"b.{to}", swatch(RED) if to == "png" else b"%PDF-1.4 the author's own")
    before = original.read_bytes()
    write(tmp_path / f"a.{to}", batch.draw_file(write(tmp_path / "old.svg", document("")), 40, to)[0])
    replaced, refused = outcomes([ours, theirs], tmp_path, to=to)
    assert pymupdf.open(replaced.path)[0].get_pixmap().pixel(5, 5) == BLUE
    assert "would be lost" in str(refused)
    assert original.read_bytes() == before


def test_an_input_is_never_its_own_output_and_two_of_one_name_do_not_share_a_file(tmp_path):
    own = write(tmp_path / "a.png", batch.draw_file(write(tmp_path / "sub" / "A.svg", BLUE_SVG), 90, "png")[0])
    first, second = outcomes([own, own, tmp_path / "sub" / "A.svg"], tmp_path)
    assert "would be lost" in str(first) and "has the same name" in str(second)


def test_a_crash_or_a_hang_costs_one_figure(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "draw_file", draw_or_fail)
    results = render_files([tmp_path / name for name in ("crash", "first", "hang", "last")], tmp_path, jobs=1)
    crashed, first = next(results)[1], next(results)[1]
    with monkeypatch.context() as briefly:
        briefly.setattr(batch, "TIME_LIMIT", 0.2)
        hung = next(results)[1]
    [(_, last)] = results
    assert isinstance(crashed, ItemError) and "died" in str(crashed) and "not finished" in str(hung)
    assert [first.path.read_text(), last.path.read_text()] == ["first", "last"]


def test_a_pdf_is_converted_first_and_what_that_left_out_is_said(tmp_path):
    with pymupdf.open() as pages:
        for _ in range(2):
            pages.new_page(-1, 200, 20).draw_rect((0, 0, 200, 20), fill=(0, 0, 1))
        pages.save(tmp_path / "two.pdf")
    png, warnings = batch.draw_file(tmp_path / "two.pdf", 200, "png")
    assert Image.open(io.BytesIO(png)).getpixel((100, 10)) == BLUE
    assert "first of its 2 pages" in warnings[0]


def test_a_bad_size_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(UserError, match="from 1 to 8000"):
        next(render_files([tmp_path / "a.svg"], tmp_path / "out", size=9000))
    assert not (tmp_path / "out").exists()


def test_lint_prints_a_few_of_each_kind_and_fails_if_there_are_any(tmp_path):
    tiny = "".join(label("tiny", 20 * n + 20, 280, 3) for n in range(12))
    path = write(tmp_path / "a.svg", diagram(x=tiny).svg)
    done = scidiagedit("lint", path, check=False)
    assert done.returncode == 1
    assert done.stdout.startswith('small_text: "tiny" (text[8])')
    assert done.stdout.splitlines()[10:] == ["small_text: and 2 more, which --json lists."]
    findings = json.loads(scidiagedit("lint", path, "--json", check=False).stdout)["findings"]
    assert [set(finding) for finding in findings] == [{"kind", "ids", "message", "box"}] * 12


def test_lint_passes_a_raster_but_says_that_its_labels_were_not_checked(tmp_path):
    render(diagram(), 300).save(tmp_path / "a.png")
    done = scidiagedit("lint", tmp_path / "a.png")
    assert done.stdout == "no faults found\n"
    assert "no label was checked" in done.stderr
