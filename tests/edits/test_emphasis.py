"""Words that stand out from the rest of their label."""

from functools import cache

import pytest

from scidiagedit.benchmark.score import score_output
from scidiagedit.edits.proof import prove
from scidiagedit.edits.readings import Readings
from tests.support.diagrams import diagram
from tests.support.lookalikes import as_png, retypeset
from tests.support.tasks import task_of

RED, BOLD, ITALIC = 'fill="#d00000"', 'font-weight="bold"', 'font-style="italic"'
WORDS = ("Only", "frozen", "weights", "are", "shared")


def noted(styles=None, **changes):
    spans = " ".join(f"<tspan {(styles or {}).get(word, '')}>{word}</tspan>" for word in WORDS)
    return diagram(new=f'<text x="200" y="200" font-size="15">{spans}</text>', **changes)


@cache
def task(style):
    return task_of(noted(), noted({"frozen": style}))


@pytest.mark.parametrize(("style", "word"), [(RED, "red"), (BOLD, "bold"), (ITALIC, "italic")])
def test_one_restyled_word_is_an_edit(style, word):
    assert task(style).annotation.instruction.startswith(f"In “Only frozen weights are shared”, make “frozen” {word}")
    assert score_output(task(style), retypeset(task(style).target)).solved == 1


@pytest.mark.parametrize("style", [RED, BOLD, ITALIC])
@pytest.mark.parametrize("words", [(), ("weights",), ("frozen", "weights"), WORDS], ids=len)
def test_just_that_word_must_change(style, words):
    assert score_output(task(style), noted(dict.fromkeys(words, style))).solved == 0


def test_another_red_will_do():
    assert score_output(task(RED), noted({"frozen": 'fill="crimson"'})).solved == 1


@pytest.mark.parametrize("style", [RED, BOLD, ITALIC])
def test_a_raster_must_show_it_too(style):
    assert [score_output(task(style), as_png(each)).verified for each in (noted(), task(style).target)] == [0, 1]


@pytest.mark.parametrize("style", [RED, BOLD, ITALIC])
def test_a_whole_label_is_not_restyled_by_most_of_its_words(style):
    asked = task_of(noted(), noted(dict.fromkeys(WORDS, style)))
    assert score_output(asked, noted(dict.fromkeys(WORDS[:-1], style))).verified == 0


@pytest.mark.parametrize("style", [RED, BOLD, ITALIC])
def test_emphasis_that_is_lost_or_added_unasked_is_damage(style):
    for kept, made in (({"frozen": style}, None), (None, {"frozen": style})):
        asked = task_of(noted(kept), noted(kept, down=None))
        assert score_output(asked, noted(made, down=None)).preserved == 0.5


def test_a_recoloured_part_of_a_word_is_not_passed_over():
    def template(ink, **changes):
        slots = f'<tspan fill="#6aa84f">[relation]</tspan><tspan fill="{ink}">[time]</tspan>'
        return diagram(new=f'<text x="150" y="200" font-size="15">Who did {slots}</text>', **changes)

    plain = task_of(template("#674ea7"), template("#674ea7", note=None))
    assert score_output(plain, retypeset(plain.target)).solved == 1
    assert prove(Readings(template("#674ea7"), template("#d00000", note=None)).revision).held_back
