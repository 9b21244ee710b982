import base64
import io
import random

import pytest
from PIL import Image, ImageCms
from PIL.PngImagePlugin import PngInfo

from scidiagedit.editors.output import read_output
from scidiagedit.eval.scoring import check_output
from scidiagedit.leaderboard.privacy import stripped
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png
from tests.support.plain_tasks import png, svg
from tests.support.submissions import HALF_DONE
from tests.support.tasks import sample_task

NAME = "INVENTED-USER"
ORIGINAL = Figure.from_svg(svg("x", "cat.png"), {"cat.png": png("red")})


def photo(kind, mode="RGB", orientation=1, **options):
    picture = Image.frombytes("RGB", (24, 16), random.Random(0).randbytes(24 * 16 * 3)).convert(mode)
    exif, notes, data = Image.Exif(), PngInfo(), io.BytesIO()
    exif.update({0x013B: NAME, 0x0112: orientation})
    notes.add_text("Author", NAME)
    notes.add(b"prVt", NAME.encode())
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes() + NAME.encode()
    said = {"comment": NAME.encode(), "xmp": NAME.encode(), "pnginfo": notes, "icc_profile": profile}
    picture.save(data, kind, exif=exif.tobytes(), **said, **options)
    return data.getvalue() + NAME.encode()


def embedded(data, kind="jpeg"):
    return f'<image width="60" height="40" href="data:image/{kind};base64,{base64.b64encode(data).decode()}"/>'


def document(body, before="", attributes=""):
    namespaces = f'xmlns="http://www.w3.org/2000/svg" xmlns:app="http://example.org/{NAME}"'
    shapes = '<rect class="box" x="70" width="20" height="20"/><text y="70">kept <tspan>as</tspan> it is</text>'
    return f'{before}<svg {namespaces} viewBox="0 0 100 80" {attributes}>{body}{shapes}</svg>'.encode()


def assert_stripped_and_drawn_alike(output):
    before, bare = read_output(output, ORIGINAL), stripped(output, ORIGINAL)
    after = read_output(bare, ORIGINAL)
    assert NAME.encode() not in b"".join([bare, *after.panels.values()])
    assert render_png(after, 200) == render_png(before, 200)


@pytest.mark.parametrize(
    "picture",
    [
        lambda: photo("PNG"),
        lambda: photo("PNG", "P", transparency=3),
        lambda: photo("JPEG"),
        lambda: photo("JPEG", progressive=True, restart_marker_blocks=1),
        lambda: photo("JPEG", keep_rgb=True),
        lambda: photo("JPEG", "CMYK"),
        lambda: photo("JPEG", orientation=6),
        lambda: photo("MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))]),
        lambda: photo("WEBP"),
        lambda: photo("WEBP", "RGBA", lossless=True),
        lambda: photo("GIF", "P", transparency=3),
        lambda: photo("TIFF"),
    ],
)
def test_a_picture_keeps_its_pixels_and_nothing_else_alone_or_embedded(picture):
    assert_stripped_and_drawn_alike(picture())
    assert_stripped_and_drawn_alike(document(embedded(picture())))


@pytest.mark.parametrize(
    "output",
    [
        document(f"<!-- by {NAME} -->", f'<?xml version="1.0"?><!-- {NAME} --><?app {NAME}?>')
        + f"<!--{NAME}-->".encode(),
        document("", f'<!DOCTYPE svg [<!ENTITY who "{NAME}">]>'),
        document(f"<style>/* {NAME} */ .box {{ fill: red; /* {NAME} */ }} .{NAME} {{ fill: blue }}</style>"),
        document(f'<style>@font-face {{ font-family: F; src: url("/a/{NAME}/f.ttf") }}</style>'),
        document(f'<circle r="9" style="fill: red /* {NAME} */; --by: {NAME}"/>'),
        document(f"<title>{NAME}</title><desc>{NAME}</desc><metadata><app:by>{NAME}</app:by></metadata>"),
        document(f"<app:view/><author>{NAME}</author><g>{NAME}</g>{NAME}<script>// {NAME}</script>"),
        document("", attributes=f'app:file="{NAME}" author="{NAME}" data-by="{NAME}" aria-label="{NAME}" id="{NAME}"'),
        document(f'<style>[data-by] + rect {{ fill: red }}</style><g data-by="{NAME}"/>'),
        document(f'<g style="display:none"><text>{NAME}</text></g><defs><text id="a">{NAME}</text></defs>'),
        document(f'<g display="none" app:label="{NAME}"><circle id="a" r="30"/></g><use href="#a"/>'),
        document(f'<a href="file:///{NAME}/x"><image href="/{NAME}/gone.png" width="9" height="9"/></a>'),
        document(f'<text y="30">one<title>{NAME}</title> <!--{NAME}--> two</text>'),
        document(embedded(document(f"<!--{NAME}-->{embedded(photo('JPEG'))}"), "svg+xml")),
        document(embedded(png("blue"), "png").replace("<image", f'<image data-panel="{NAME}.png"')),
        document(
            '<foreignObject width="90" height="40">'
            f'<div xmlns="http://www.w3.org/1999/xhtml" title="{NAME}"><font color="red">a <b>b</b></font></div>'
            "</foreignObject>"
        ),
    ],
    ids=range(16),
)
def test_an_svg_keeps_what_is_drawn_and_nothing_else(output):
    assert_stripped_and_drawn_alike(output)


def test_the_inputs_panels_stay_named_and_no_score_changes():
    assert b'href="cat.png"' in stripped(ORIGINAL.self_contained().encode(), ORIGINAL)
    task, hidden = sample_task("half", "paper"), f'<text display="none">{NAME}</text><title>{NAME}</title></svg>'
    output = HALF_DONE.replace("</svg>", hidden).encode()
    scores = check_output(task, output).scores
    assert 0 < scores["structural"] < 1
    assert check_output(task, stripped(output, task.input)).scores == scores
