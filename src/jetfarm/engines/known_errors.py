"""The messages of targets/diagnosis/, as typed values."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from jetfarm.project import Project
from jetfarm.yamlfile import Schema, load_yaml

_TensorRTVersion = Annotated[str, StringConstraints(pattern=r"^\d+\.\d+$")]


class Advice(Schema):
    cause: str = Field(
        description="May use `{target}`, `{node}`, `{found}` and the named groups of `match`.",
        examples=["The camera is busy."],
    )
    fix: str = Field("", description="The next step.", examples=["Stop nvargus."])
    fix_before: dict[_TensorRTVersion, str] = Field(
        {}, description="Fixes for a TensorRT older than each key.", examples=[{"8.0": "Reboot."}]
    )
    solved_in: _TensorRTVersion | None = Field(None, description="The TensorRT without the problem.", examples=[8.5])


class KnownMessage(Advice):
    id: str = Field(description="Replaces a shipped message with this id.", examples=["camera-busy"])
    kind: Literal["cause", "general", "symptom", "note", "harmless", "context"] = Field(
        "cause", description="cause, general, symptom, note, harmless, or context (only for `with`).", examples=["note"]
    )
    match: re.Pattern[str] = Field(description="A regular expression.", examples=["nvargus.*busy"])
    examples: tuple[str, ...] = Field((), description="Lines that it matches.", examples=[["nvargus is busy"]])
    companion: str | None = Field(
        None, alias="with", description="Counts only if this message appears too.", examples=["calibrated"]
    )
    other_version_of: str | None = Field(
        None,
        description="Counts only if the target has another version, `{installed}`, of this group's library.",
        examples=["name"],
    )
    cases: dict[str, Advice] = Field({}, description="Other advice for each value of the group `name`.")
    survivable: bool = Field(False, description="Also appears in builds that pass.", examples=[True])
    transient: bool = Field(False, description="Counts only if no success follows.", examples=[True])
    heading: bool = Field(False, description="A symptom that any other outranks.", examples=[True])
    even_as_warning: bool = Field(False, description="Counts even as a warning.", examples=[True])
    infrastructure: bool = Field(False, description="Exit status 3, not 2.", examples=[True])
    retry: Literal["same", "smaller"] | None = Field(
        None, description="Build once more: the same, or with a smaller workspace.", examples=["smaller"]
    )

    @model_validator(mode="after")
    def _placeholders_are_known(self) -> Self:
        advices: list[Advice] = [self, *self.cases.values()]
        given = {"target", "found", "node", *self.match.groupindex, *(["installed"] if self.other_version_of else [])}
        for advice in advices:
            for name in re.findall(r"\{(\w+)\}", " ".join([advice.cause, advice.fix, *advice.fix_before.values()])):
                if name not in given:
                    raise ValueError(f'{{{name}}} is not a named group of "match".')
        return self

    def subjects(self, match: re.Match[str]) -> dict[str, str]:
        """A pattern cannot use a group's name twice, so `name_2` fills {name} too."""
        named = {re.sub(r"_\d$", "", name): text.strip() for name, text in match.groupdict().items() if text}
        return {"found": match[0].strip(), **named}


class _DiagnosisFile(Schema):
    format: Literal["1"] = Field("1", description="The file format's version.", examples=[1])
    messages: tuple[KnownMessage, ...] = Field((), description="Tried before the shipped ones.")


def load_messages(project: Project) -> list[KnownMessage]:
    """A project's own messages come first, and replace shipped ones with the same id. On one line, the first wins."""
    messages: dict[str, KnownMessage] = {}
    for folder in project.folders("targets"):
        for path in [folder / "diagnosis.yaml", *sorted(folder.glob("diagnosis/*.yaml"))]:
            for message in _read(path, path.stat().st_mtime_ns) if path.is_file() else ():
                messages.setdefault(message.id, message)
    return list(messages.values())


@cache
def _read(path: Path, stamp: int) -> tuple[KnownMessage, ...]:
    return load_yaml(path, _DiagnosisFile).messages
