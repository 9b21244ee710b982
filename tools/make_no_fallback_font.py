"""Write scidiagedit/svg/no-fallback.ttf, a font with no drawings that switches off resvg's font fallback.

When a line holds one character that its font lacks, resvg sets the whole line in the first loaded font that has it, so
adding a symbol to a label would change the label's face and width. We choose a font for each character ourselves.
resvg gives up its search when a candidate shapes the line to another number of glyphs. This font is loaded first,
claims every character, and shapes each to several missing glyphs.
"""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib import newTable
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from fontTools.ttLib.tables._g_l_y_f import Glyph

# A character map is stored as runs of consecutive glyphs, so a few hundred glyphs make it far smaller than one would.
CLAIMS = [f"claim{number}" for number in range(512)]
GLYPHS = [".notdef", *CLAIMS]
LAST_CHARACTER = 0x3FFFF


def main() -> None:
    builder = FontBuilder(1000)
    builder.font.recalcTimestamp = False
    builder.updateHead(created=2**31, modified=2**31)
    builder.setupGlyphOrder(GLYPHS)
    everything = CmapSubtable.newSubtable(12)
    everything.platformID, everything.platEncID, everything.language = 3, 10, 0
    everything.cmap = {code: CLAIMS[code % len(CLAIMS)] for code in range(LAST_CHARACTER + 1)}
    builder.font["cmap"] = newTable("cmap")
    builder.font["cmap"].tableVersion, builder.font["cmap"].tables = 0, [everything]
    builder.setupGlyf({name: Glyph() for name in GLYPHS})
    builder.setupHorizontalMetrics(dict.fromkeys(GLYPHS, (500, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "No Fallback", "styleName": "Regular", "psName": "NoFallback"})
    builder.setupPost(keepGlyphNames=False)
    rules = "".join(f"sub {claim} by .notdef .notdef .notdef .notdef;" for claim in CLAIMS)
    builder.addOpenTypeFeatures(f"feature ccmp {{ {rules} }} ccmp;")
    builder.save(Path(__file__).parents[1] / "scidiagedit" / "svg" / "no-fallback.ttf")


if __name__ == "__main__":
    main()
