"""Ids that a person can read, and that stay the same when the rest of the figure changes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

MAX_SLUG = 24


def slug(text: str) -> str:
    """The first words of a label, in lower-case ASCII."""
    plain = unicodedata.normalize("NFKD", text).lower()
    plain = re.sub("[α-ω]", lambda greek: f" {unicodedata.name(greek[0]).split()[-1].lower()} ", plain)
    words = "-".join(re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", plain)))
    return words if len(words) <= MAX_SLUG else words[: MAX_SLUG + 1].rpartition("-")[0] or words[:MAX_SLUG]


class Names:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._counts: Counter[str] = Counter()

    def new(self, kind: str, text: str = "") -> str:
        """`label-encoder`, then `label-encoder-2`. Without text, `rect-1`, then `rect-2`."""
        words = slug(text)
        stem = f"{kind}-{words}" if words else kind
        while True:
            self._counts[stem] += 1
            name = stem if words and self._counts[stem] == 1 else f"{stem}-{self._counts[stem]}"
            if name not in self._taken:
                self._taken.add(name)
                return name
