"""The demo's careless editor. It works on the SVG's text and never looks at the picture, which the score catches."""

import re
from html import escape

from scidiagedit.editors.protocol import EditRequest

NEW_BOX = (
    '<g transform="translate({x} {y})" font-family="Arial" font-size="10" text-anchor="middle">'
    '<rect x="-26" y="44" width="52" height="24" fill="#eee" stroke="gray"/><text y="60">{words}</text></g></svg>'
)


def edit(request: EditRequest) -> str:
    svg, instruction = request.svg, escape(request.instruction, quote=False)
    # It changes every label that has the words, and not only the one that was meant.
    for old, new in re.findall("Change [a-z ]*“(.+?)” to “(.+?)”", instruction):
        svg = svg.replace(f">{old}<", f">{new}<")
    # It removes a box, and leaves its arrows.
    for words in re.findall("Remove the “(.+?)” box", instruction):
        svg = re.sub(f'(?s)<g id="node-{_slug(words)}">.*?</g>', "", svg)
    # It gives every new box one size and one colour.
    for words, anchor in re.findall("box labelled “(.+?)” below “(.+?)”", instruction):
        if label := re.search(f'id="label-{_slug(anchor)}"[^>]* x="([0-9.]+)" y="([0-9.]+)"', svg):
            svg = svg.replace("</svg>", NEW_BOX.format(x=label[1], y=label[2], words=words))
    return svg


def _slug(words: str) -> str:
    return re.sub("[^a-z0-9]+", "-", words.lower())
