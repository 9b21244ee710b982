"""A task as a prompt, and a reply as scores. This part suits any harness: it knows nothing of Inspect."""

import scidiagedit as sde

SCORES = ("solved", "structural", "verified", "preserved")
SYSTEM = "Edit the SVG figure as the instruction says, and change nothing else. Reply with the whole SVG."


def scorable_tasks(dataset, split):
    """By id. A task with no check of its edit has no `solved`, and needs the judge."""
    tasks = sde.Dataset.open(dataset).tasks(split)
    return {task.task_id: task for task in tasks if any(check.role == "change" for check in task.annotation.checks)}


def prompt(task):
    supplied = [f'Place the supplied picture with <image href="{name}" .../>.' for name in task.annotation.supplied]
    return "\n\n".join([task.input.svg, task.annotation.instruction, *supplied])


def grade(task, reply):
    """The scores by name, and what went wrong. A reply with no readable SVG scores 0."""
    score = sde.score(task, reply)
    faults = [score.failure.detail] if score.failure else map(str, score.findings)
    return {name: getattr(score, name) for name in SCORES}, "\n".join(faults)
