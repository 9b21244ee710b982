"""TOML files of settings, as people type them."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import require_format
from scidiagedit.core.phrases import did_you_mean
from scidiagedit.core.tabular import name_key, read_text

FORMAT_VERSION = 1


def read_settings(path: Path, known: Collection[str], example: str, otherwise: str | None = None) -> dict[str, Any]:
    """The top-level values, under their `known` names, whatever case and punctuation they were typed with.

    `example` is a line of such a file. `otherwise` is the advice for a name that is like none of the known ones.
    """
    try:
        # Text that is copied from a web page has no-break spaces.
        written = tomllib.loads(read_text(path).replace("\N{NO-BREAK SPACE}", " "))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}. Write one setting a line, like {example}.") from None
    names = {name_key(name): name for name in (*known, "format_version")}
    settings = {}
    for key, value in written.items():
        name = names.get(name_key(key).replace("license", "licence"), key)
        if name in settings:
            raise UserError(f"{path} gives {name} twice, in two spellings. Remove one.")
        settings[name] = value
    if not str(version := settings.pop("format_version", FORMAT_VERSION)).isdecimal():
        raise UserError(f"{path}: format_version must be {FORMAT_VERSION}.")
    require_format(path, int(version), FORMAT_VERSION)
    for name in settings:
        if name not in known:
            raise UserError(f"{path}: there is no setting {name}. {did_you_mean(name, known, otherwise)}")
    return settings
