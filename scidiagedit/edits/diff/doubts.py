"""Labels that were read differently in the two figures, though the ink is alike. They are no edits."""

from scidiagedit.edits.diff import spelling
from scidiagedit.edits.diff.look import same_text_pixels
from scidiagedit.edits.diff.matches import Pairing
from scidiagedit.edits.diff.overlay import View
from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import VISIBLE, contrast


def forgive_misreadings(pairing: Pairing, before: View, after: View) -> None:
    """Set aside the labels whose pixels are in the other figure too."""
    for side, (labels, here, there) in enumerate(((pairing.removed, before, after), (pairing.added, after, before))):
        for label in list(labels):
            shifts = pairing.shifts_near(label.box, after=bool(side))
            sign = -1 if side else 1
            places = {label.box.shifted(round(sign * dx), round(sign * dy)) for dx, dy in shifts}
            found = (same_text_pixels(here.picture, label.box, there.picture, place, 3) for place in sorted(places))
            twin = next((box for box in found if box), None)
            if twin and not any(_extends(other, twin, label) for other in there.labels):
                labels.remove(label)
                pairing.doubtful[side].append(label)


def _extends(other: Label, twin: Box, label: Label) -> bool:
    """Whether the pixels that were found are only part of a longer label."""
    longer = len(spelling.key(other.glyphs)) > len(spelling.key(label.glyphs))
    return longer and other.box.overlap(twin) > 0.5 * twin.area and not twin.grown(0.3 * label.size).contains(other.box)


def forgive_missed(pairing: Pairing, before: View, after: View, read_by_ocr: tuple[bool, bool]) -> None:
    """Between live text and OCR the fonts differ, so pixels cannot vouch for a label. Its extent has to."""
    for old, new in list(pairing.reworded):
        same_extent = old.box.grown(0.25 * old.size).contains(new.box) and new.box.grown(0.25 * old.size).contains(
            old.box
        )
        unreliable = old.live != new.live or min(old.size, new.size) < 9
        is_plain = all(label.text == label.glyphs and label.text.isascii() for label in (old, new))
        if same_extent and unreliable and (not is_plain or min(old.size, new.size) < 12 or len(old.glyphs) < 3):
            pairing.doubt((old, new))
    for side, (labels, here, there) in enumerate(((pairing.removed, before, after), (pairing.added, after, before))):
        for label in list(labels) if read_by_ocr[1 - side] else ():
            one, other = (
                contrast(view.picture[label.box.pixels()], label.main.background) > VISIBLE for view in (here, there)
            )
            if (one & other).sum() > 0.6 * (one | other).sum():
                labels.remove(label)
                pairing.doubtful[side].append(label)


def forgive_obscured(pairing: Pairing, before: View, after: View) -> None:
    """Live text that lines run through can lose letters, or be missed, in one figure only."""

    def is_there(label: Label, here: View, there: View) -> bool:
        return same_text_pixels(here.picture, label.box, there.picture, label.box, 3) is not None

    for old, new in list(pairing.reworded):
        shorter, longer = sorted((spelling.key(old.glyphs), spelling.key(new.glyphs)), key=len)
        letters = iter(longer)
        lost_letters = shorter != longer and all(letter in letters for letter in shorter)
        if lost_letters and is_there(old, before, after) and is_there(new, after, before):
            pairing.doubt((old, new))
    for side, (labels, here, there) in enumerate(((pairing.removed, before, after), (pairing.added, after, before))):
        for label in [label for label in labels if label.live and is_there(label, here, there)]:
            labels.remove(label)
            pairing.doubtful[side].append(label)
