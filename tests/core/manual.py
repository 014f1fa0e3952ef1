"""The manual's pages, and the commands and Python snippets on them."""

import re
from dataclasses import dataclass

from jetfarm.project import shipped

PAGES = [shipped("README.md"), *sorted(shipped("docs").glob("*.md"))]
_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    language: str  # sh or python
    text: str
    shown: str = ""  # the output that the page gives for it


def blocks(page, language):
    return [text for found, text in _FENCE.findall(page.read_text()) if found == language]


def prose(page):
    return _FENCE.sub("", page.read_text())


def examples(page):
    found = []
    for language, text in _FENCE.findall(page.read_text()):
        lines = text.replace("\\\n", " ")
        if language == "python":
            found.append(Example(language, text))
        elif lines.startswith("$ "):
            for entry in re.split(r"^\$ ", lines, flags=re.MULTILINE)[1:]:
                command, _, shown = entry.partition("\n")
                found.append(Example("sh", _uncommented(command), shown))
        elif language in ("sh", "bash", "console") or lines.startswith(("jetfarm ", "./inv ")):
            found += [Example("sh", command) for line in lines.splitlines() if (command := _uncommented(line))]
    return found


def _uncommented(line):
    return re.sub(r"(^|\s)#.*", "", line).strip()
