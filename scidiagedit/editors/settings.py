"""An editor's settings, as a TOML file or the command line gives them."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, ValidationError, field_validator

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Record, first_problem
from scidiagedit.core.settings_file import read_settings

# The paper's limit for its agent.
DEFAULT_TIMEOUT = 600.0
LONGEST_TIMEOUT = 7 * 24 * 3600


class EditorSettings(Record):
    editor: Annotated[str, Field(min_length=1)]
    """A built-in or installed name, `module:attribute`, `file.py:attribute`, `cmd:COMMAND` or `folder:PATH`."""
    name: str | None = None
    """What tables call it."""
    model: str | None = None
    model_options: dict[str, JsonValue] = {}  # noqa: RUF012 (pydantic copies defaults)
    options: dict[str, JsonValue] = {}  # noqa: RUF012
    timeout: Annotated[float, Field(gt=0, le=LONGEST_TIMEOUT, strict=True)] = DEFAULT_TIMEOUT
    """Seconds for one task, for a plugin or a command."""
    watch: tuple[Path, ...] = ()
    """Files and folders that its answers depend on. A stopped run is not resumed once one has changed."""
    python: Annotated[str, Field(min_length=1)] | None = None
    """The interpreter that a plugin runs on, or its environment's folder."""
    base: Path = Path()
    """The folder that its relative paths start from."""

    @field_validator("watch", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @classmethod
    def of(cls, editor: str, **given: Any) -> Self:
        """The settings for `EDITOR`, which may be a settings file. What is `given` and not None overrides it."""
        editor = editor.strip()
        in_file = editor.lower().endswith(".toml") and not editor.startswith(("cmd:", "folder:"))
        fields = _read(Path(editor).expanduser()) if in_file else {"editor": editor}
        try:
            settings = cls.model_validate(fields)
            given = {name: value for name, value in given.items() if value is not None}
            given["options"] = settings.options | given.get("options", {})
            given["watch"] = (*settings.watch, *(Path(path).absolute() for path in given.get("watch", ())))
            if "python" in given and (typed := Path(given["python"]).expanduser()).exists():
                given["python"] = str(typed.absolute())
            return cls.model_validate(dict(settings) | given)
        except ValidationError as error:
            raise UserError(f"{editor + ': ' if in_file else ''}{first_problem(error)}. Correct it.") from None


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(f"there is no settings file {path}. Check its path.")
    known = [name for name in EditorSettings.model_fields if name != "base"]
    fields = read_settings(path, known, 'editor = "rules"', "An editor's own options go under [options].")
    if "editor" not in fields:
        raise UserError(f'{path} names no editor. Add a line like editor = "rules" above any [table].')
    return fields | {"base": path.parent}
