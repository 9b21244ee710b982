"""Prompts are text files in a `prompts` folder beside the code that uses them."""

from importlib.resources import files
from string import Template

from scidiagedit.core.files import digest


class Prompts:
    def __init__(self, package: str) -> None:
        paths = (path for path in (files(package) / "prompts").iterdir() if path.name.endswith(".txt"))
        self.texts = {path.name.removesuffix(".txt"): path.read_text(encoding="utf-8").strip() for path in paths}
        self.fingerprint = digest(self.texts)

    def fill(self, name: str, **values: str) -> str:
        """The prompt with each `$name` replaced. The values are not read as templates."""
        return Template(self.texts[name]).substitute(values)
