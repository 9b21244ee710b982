"""What each score, tier and edit type means, for the reader of a table."""

from scidiagedit.leaderboard.board import Board
from scidiagedit.leaderboard.row import OTHER_SUBJECTS, UNKNOWN_SUBJECT

SCORES = {
    "composite": "Aesthetic win times semantic, task by task. It ranks judged runs.",
    "semantic": "The share of a task's yes/no and multiple-choice questions that the judge, looking at the output, "
    "answers right.",
    "checklist": "The share of the paper's checklist questions that its judge answers right. Ours is semantic.",
    "instruction_win": "How often the judge finds that the output follows the instruction at least as well as the "
    "author's revision, in a blind comparison.",
    "aesthetic_win": "How often the judge finds the output at least as polished as the author's revision, in a blind "
    "comparison.",
    "open_ended": "The share of a task's open questions on which the judge's answer agrees with the right one.",
    "solved": "The share of tasks in which every edit is made and nothing is damaged. It ranks runs with no judge.",
    "structural": "Verified times preserved, task by task: partial credit.",
    "verified": "The share of a task's edits that were made, with everything that their sentences state.",
    "preserved": "1, halved for each piece of damage: an object that should have stayed and is lost or changed, a "
    "stray object, or untidiness that the author's figure does not have.",
    "editable": "How much of the input's live text and vector content is still live.",
    "iaa": "UniPercept's rating of image aesthetics, from 0 to 100. It affects no rank.",
    "ista": "UniPercept's rating of structure and texture, from 0 to 100. It affects no rank.",
}
SCORES_OF_0_1 = SCORES | {
    "structural": "Verified times preserved, task by task. It ranks runs of release 0.1 that have no judge.",
    "verified": "In release 0.1, the share of a task's change checks that pass.",
    "preserved": "In release 0.1, the share of what the author left alone that is intact. Content found in neither "
    "figure counts against it.",
}
CHECKS_OF_0_1 = "checks 1,"
TIERS = {
    "labels": "Tasks that change only words.",
    "local": "Tasks whose hardest edit changes one object where it stands.",
    "structural": "Tasks that change the structure, such as its boxes, arrows or arrangement.",
}
EDIT_TYPES = {
    "relabel": "Changing the words of a label.",
    "add_element": "Adding an object.",
    "remove_element": "Removing an object.",
    "move": "Moving an object or a group.",
    "restyle": "Changing how an object looks.",
    "layout": "Changing the arrangement, or the size of an object.",
    "connection": "Adding, removing or redirecting an arrow or line.",
    "other": "Any other edit.",
}
SUBJECTS = {
    UNKNOWN_SUBJECT: "Tasks from papers with no recorded subject.",
    OTHER_SUBJECTS: "Tasks from the rarest subjects, pooled.",
}


def scores_on(board: Board) -> dict[str, str]:
    return SCORES_OF_0_1 if board.checks_version.startswith(CHECKS_OF_0_1) else SCORES
