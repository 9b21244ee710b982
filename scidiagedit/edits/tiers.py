"""How much a task asks of an editor."""

from typing import Literal, get_args

Tier = Literal["labels", "local", "structural"]
TIERS: tuple[Tier, ...] = get_args(Tier)
