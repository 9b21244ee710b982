"""Words that the scene cannot read are checked as the writer gives them."""

from dataclasses import replace
from functools import cache

import pytest

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.draft import draft
from scidiagedit.annotation.recheck import recheck
from scidiagedit.benchmark.score import score_output
from scidiagedit.benchmark.work import Sentence, Wording
from tests.support.diagrams import arrow, diagram, label
from tests.support.tasks import sample_pair, task_of

# An invented outline of a dagger, such as a formula editor exports.
SYMBOL = '<path d="M299 174h2v4h3v2h-3v7l-1 2-1-2v-7h-3v-2h3z"/>'
AFTER = diagram(symbol=SYMBOL)


@cache
def changes():
    made = draft(replace(sample_pair(), before=diagram(), after=AFTER))
    return Changes(made.annotation, made.leftovers, made.completion)


def worded(text):
    return changes().worded(Wording(sentences=(Sentence(text=text, changes=tuple(changes().claims)),), by="curator"))


def test_an_unread_symbol_is_checked_by_the_words_in_its_sentence():
    annotation = worded('Write "†" below "Attention".').annotation
    assert [check.statement for check in annotation.checks] == ["“†” is there."]
    task = replace(task_of(diagram(), AFTER), annotation=annotation)
    outputs = {
        "the author's": AFTER,
        "typed": diagram(symbol=label("†", 300, 185)),
        "another": diagram(symbol=label("%", 300, 185)),
        "elsewhere": diagram(symbol=label("†", 20, 20)),
        "unedited": diagram(),
    }
    assert [name for name, figure in outputs.items() if score_output(task, figure).solved] == ["the author's", "typed"]


@pytest.mark.parametrize("words", ["a dagger", '"†" or "‡"', '"a/b"'])
def test_it_has_no_check_unless_one_line_of_type_is_quoted(words):
    result = worded(f'Write {words} below "Attention".')
    assert result.unchecked and not result.annotation.checks


def test_a_rebuild_gets_the_same_check_from_the_published_sentence():
    annotation = worded('Write "†" below "Attention".').annotation
    published = annotation.model_copy(update={"checks": (), "landmarks": None})
    assert recheck(replace(sample_pair(), before=diagram(), after=AFTER), published).checks == annotation.checks


def test_words_that_an_unread_symbol_is_attached_to_are_checked_with_it():
    after = diagram(words=label("Probe", 295, 188, extra='style="text-anchor:end"'), symbol=SYMBOL)
    made = draft(replace(sample_pair(), before=diagram(), after=after))
    found = Changes(made.annotation, made.leftovers, made.completion)
    assert not any(claim.new_text for claim in found.claims.values())
    sentence = Sentence(text='Add "Probe†" below "Attention".', changes=tuple(found.claims))
    task = replace(
        task_of(diagram(), after), annotation=found.worded(Wording(sentences=(sentence,), by="me")).annotation
    )
    outputs = [diagram(words=label(words, 285, 188)) for words in ("Probe†", "Probe", "Prune†")]
    assert [score_output(task, figure).solved for figure in (after, *outputs)] == [1, 1, 0, 0]


def test_a_new_arrow_to_an_old_label_does_not_need_the_symbol_that_is_attached_to_that():
    words = label("Probe", 295, 188, extra='style="text-anchor:end"')
    after = diagram(words=words, symbol=SYMBOL, link=arrow((275, 140), (275, 174)))
    made = draft(replace(sample_pair(), before=diagram(words=words), after=after))
    found = Changes(made.annotation, made.leftovers, made.completion)
    [link] = (name for name, claim in found.claims.items() if claim.kind == "connect")
    assert made.leftovers
    assert found.needs(link) == []
