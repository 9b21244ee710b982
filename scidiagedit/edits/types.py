"""The words in which differences are stored and counted."""

from typing import Literal, get_args

EditType = Literal["relabel", "add_element", "remove_element", "move", "restyle", "layout", "connection", "other"]
EDIT_TYPES: tuple[EditType, ...] = get_args(EditType)

Verdict = Literal["unchanged", "cosmetic", "edited", "replaced"]
