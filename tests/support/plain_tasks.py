"""Small invented tasks, written out in full so that storing them can be tested without annotating or drawing."""

import io
from dataclasses import replace

from PIL import Image

from scidiagedit.benchmark.splits import split_of
from scidiagedit.benchmark.task import Annotation, Claim, Provenance, Question, Task
from scidiagedit.geometry.box import Box
from scidiagedit.svg.figure import Figure

CC_BY = "http://creativecommons.org/licenses/by/4.0/"
ARXIV_ONLY = "http://arxiv.org/licenses/nonexclusive-distrib/1.0/"


def png(colour, size=(40, 20)):
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, "PNG")
    return data.getvalue()


def svg(label, panel=None):
    image = f'<image href="{panel}" x="200" y="0" width="100" height="100"/>' if panel else ""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 100">'
        f'<text x="10" y="50" font-size="20">{label}</text>{image}</svg>'
    )


def plain_task(number=1, *, split=None, **provenance):
    paper = f"0000.{number:05}"
    place = (Box(0.1, 0.2, 0.3, 1 / 3),)
    claim = Claim(id="c1", type="relabel", sentence="Rename it.", old_text="α", new_text="β", before=place, after=place)
    question = Question(id="q1", kind="yes_no", text="Is it β?", options=("yes", "no"), answer="yes", made_by="diff")
    source = {"paper": paper, "arxiv_id": paper, "old_version": 1, "new_version": 2, "old": "a.pdf", "new": "a.pdf"}
    source |= {"old_licence": CC_BY, "new_licence": CC_BY, "subject": "cs.LG", "year": 2023}
    return Task(
        task_id=f"{paper}_a_1_2",
        split=split or split_of(paper),
        input=Figure.from_svg(svg(f"α {number}", "cat.png"), {"cat.png": png("red")}),
        target=Figure.from_svg(svg(f"β {number}", "dog.png"), {"dog.png": png("blue")}),
        input_image=png("white"),
        target_image=png("black"),
        annotation=Annotation(instruction="Rename it.", instruction_by="diff", claims=(claim,), checklist=(question,)),
        provenance=Provenance(**source | provenance),
    )


def reworded(task, instruction):
    return replace(task, annotation=task.annotation.model_copy(update={"instruction": instruction}))
