"""TeX's tokens, and reading a command's arguments from them."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from scidiagedit.core.errors import ItemError

# A 500-page thesis has about a million.
MAX_TOKENS = 3_000_000
_UNREAD = r"verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?"
_TOKEN = re.compile(
    rf"""
      %[^\n]*(?:\n[ \t]*(?![ \t]*\n))?
    | \\begin\s*\{{({_UNREAD})\}}.*?(?:\\end\s*\{{\1\}}|\Z)
    | \\(?:verb\*?|lstinline)([^a-zA-Z\s{{\[])[^\n]{{0,500}}?\2
    | (\\(?:url|href)\{{[^{{}}\n\#]*\}} | \\[a-zA-Z@]+ | \\. | \#+[1-9]? | \s+ | [a-zA-Z]{{1,40}} | .)
    """,
    re.VERBOSE | re.DOTALL,
)
PARAGRAPH = "\n\n"


class Token(NamedTuple):
    text: str
    depth: int = 0
    """How many macros deep it was made."""


def tokenize(source: str) -> list[Token]:
    """Commands, words, spaces and single signs. Comments and verbatim text are left out."""
    texts: Iterable[str] = (match[3] for match in _TOKEN.finditer(re.sub(r"\r\n?", "\n", source)) if match[3])
    texts = islice(texts, MAX_TOKENS)  # enough for the allowance to refuse
    return [Token((PARAGRAPH if text.count("\n") > 1 else " ") if text.isspace() else text) for text in texts]


def spelled(tokens: Iterable[Token]) -> str:
    """The source of `tokens`."""
    parts: list[str] = []
    for text, _ in tokens:
        if text[0].isalpha() and parts and parts[-1][0] == "\\" and parts[-1][-1].isalpha():
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


class Allowance:
    """The tokens that reading one archive may take, however they come about."""

    def __init__(self) -> None:
        self._left = MAX_TOKENS

    def spend(self, tokens: int) -> None:
        self.require(tokens + 1)
        self._left -= tokens + 1

    def require(self, tokens: int) -> None:
        if tokens > self._left:
            raise ItemError(f"the source expands to more than {MAX_TOKENS:,} tokens: an endless macro or input")


class Stream:
    """Tokens still to be read. Every read stops quietly at the end."""

    def __init__(self, tokens: Sequence[Token] = (), allowance: Allowance | None = None) -> None:
        self.allowance = allowance or Allowance()
        self._waiting: list[Token] = []
        self.push(tokens)

    def __len__(self) -> int:
        return len(self._waiting)

    def push(self, tokens: Sequence[Token]) -> None:
        self.allowance.spend(len(tokens))
        self._waiting.extend(reversed(tokens))

    def pop(self) -> Token:
        return self._waiting.pop()

    def peek(self) -> str:
        """The next token that is not a space."""
        return next((token.text for token in reversed(self._waiting) if token.text != " "), "")

    def accept(self, text: str) -> bool:
        if self.peek() != text:
            return False
        while self.pop().text != text:
            pass
        return True

    def until(self, *ends: str) -> list[Token]:
        """The tokens before the first of `ends` that is outside braces, which is left to be read."""
        tokens, level = [], 0
        while self._waiting and (level > 0 or self._waiting[-1].text not in ends):
            tokens.append(self.pop())
            level += (tokens[-1].text == "{") - (tokens[-1].text == "}")
        return tokens

    def between(self, opening: str, closing: str) -> list[Token] | None:
        if not self.accept(opening):
            return None
        tokens = self.until(closing, "}")
        self.accept(closing)
        return tokens

    def optional(self) -> list[Token] | None:
        return self.between("[", "]")

    def argument(self) -> list[Token]:
        """A group without its braces, or else one command or character."""
        if (group := self.between("{", "}")) is not None:
            return group
        text = self.peek()
        if text in ("", "}"):
            return []
        while (token := self.pop()).text != text:
            pass
        if text.isalpha() and len(text) > 1:
            self.push([Token(text[1:], token.depth)])
            return [Token(text[0], token.depth)]
        return [token]

    def word(self) -> str:
        return spelled(self.argument()).strip()

    def environment(self, name: str) -> list[Token]:
        """The body of an environment that has begun. Its `\\end` is read too."""
        tokens: list[Token] = []
        level = 1
        while self._waiting:
            token = self.pop()
            if token.text in ("\\begin", "\\end"):
                inner = self.word()
                level += (inner == name) * (1 if token.text == "\\begin" else -1)
                if level == 0:
                    break
                tokens += [token, *tokenize(f"{{{inner}}}")]
            else:
                tokens.append(token)
        return tokens
