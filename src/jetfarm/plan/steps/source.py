"""Where a model comes from: the user's files, a script, or a conversion."""

import functools
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from jetfarm import files
from jetfarm.catalog.model import Target
from jetfarm.errors import UsageError
from jetfarm.kit.layers import Layer
from jetfarm.models.convert_settings import ConvertSettings
from jetfarm.models.formats import open_model
from jetfarm.plan.result import Result
from jetfarm.plan.step import Step, Work
from jetfarm.project import shipped
from jetfarm.records import ModelFile

MODEL_LIBRARIES = ("onnx", "onnx_ir", "onnxruntime")


def _moved(model: ModelFile, place: Callable[[Path], Path]) -> ModelFile:
    companions = {name: place(path) for name, path in model.companions.items()}
    return ModelFile(format=model.format, path=place(model.path), companions=companions)


def relative(model: ModelFile, folder: Path) -> ModelFile:
    """A model that a step has written, as its record holds it."""
    return _moved(model, lambda path: path.relative_to(folder))


@dataclass(frozen=True)
class Model:
    """A model as a step takes it: in the user's own files, or among the files of an earlier result."""

    own: ModelFile | None = None
    stored: str = ""  # a ModelFile with relative paths, as JSON
    files: Mapping[str, str] | None = None

    @classmethod
    def made(cls, model: ModelFile, result: Result) -> Self:
        return cls(stored=model.model_dump_json(), files=result.files)

    @property
    def file(self) -> ModelFile:
        return self.own or ModelFile.model_validate_json(self.stored)

    def open(self, work: Work) -> ModelFile:
        return self.own or _moved(self.file, work.store.tree(self.files or {}).joinpath)

    def blobs(self) -> list[str]:
        return list((self.files or {}).values())

    def facts(self) -> dict[str, object]:
        return {"model": [self.file.format, self.files]}

    def sources(self) -> dict[str, Path]:
        return _files_of(self.own.path) | self.own.companions if self.own else {}


def _files_of(path: Path) -> dict[str, Path]:
    if not path.is_dir():
        return {path.name: path}
    return {f"{path.name}/{each.relative_to(path)}": each for each in sorted(path.rglob("*")) if each.is_file()}


def tables_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


@functools.cache
def shipped_tables() -> list[str]:
    return [files.sha256(path) for path in tables_in(shipped("targets"))]


def layer_sources(layers: tuple[Layer, ...]) -> dict[str, Path]:
    return {f"{layer.plugin}/{layer.reference.name}": layer.reference for layer in layers if layer.reference.is_file()}


@dataclass(frozen=True)
class Find(Step):
    """Only reading a model tells which files belong to it, and a run that changes nothing must not read it."""

    kind = "read"
    imports = ("onnx",)
    code = ("models",)
    portable = False
    model_name: str
    path: Path
    weights: Path | None

    @property
    def name(self) -> str:
        return f"read {self.model_name}"

    def facts(self) -> Mapping[str, object]:
        beside = sorted(each.name for each in self.path.parent.glob("*.caffemodel"))
        return {"its place": [str(self.path), str(self.weights), beside]}

    def sources(self) -> Mapping[str, Path]:
        return _files_of(self.path)

    def run(self, work: Work) -> ModelFile:
        return open_model(self.path, self.weights)


@dataclass(frozen=True)
class Generate(Step):
    kind = "generate"
    imports = ("onnx",)
    code = ("plan/steps/source.py",)
    model_name: str
    script: Path
    file_name: str
    reads: tuple[Path, ...]

    @property
    def name(self) -> str:
        return f"generate {self.model_name}"

    def facts(self) -> Mapping[str, object]:
        return {"script": self.script.name, "file": self.file_name}

    def sources(self) -> Mapping[str, Path]:
        """It may import the modules beside it."""
        folder = self.script.parent
        modules = {path.name: path for path in (self.script, *sorted(folder.glob("*.py"))) if path.is_file()}
        read = [path for each in self.reads for path in _files_of(each).values() if "__pycache__" not in path.parts]
        return modules | {os.path.relpath(path, folder): path for path in read}

    def run(self, work: Work) -> ModelFile:
        out = work.out / self.file_name
        command = [sys.executable, "-B", str(self.script), str(out)]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            lines = _output(process, work).splitlines()
        for line in lines:
            work.report.log(line)
        if process.returncode or not out.exists():
            cause = lines[-1] if process.returncode and lines else "it wrote no model to the path that it was given"
            raise UsageError(f"{self.script} failed: {cause}", f"Try it alone: python {self.script} {self.file_name}")
        return relative(open_model(out), work.out)


def _output(process: "subprocess.Popen[str]", work: Work) -> str:
    while True:
        try:
            return process.communicate(timeout=0.2)[0]
        except subprocess.TimeoutExpired:
            if work.report.cancel.is_set():
                process.kill()
        finally:
            work.report.check_cancelled()


@dataclass(frozen=True)
class Convert(Step):
    kind = "convert"
    imports = MODEL_LIBRARIES
    code = ("models", "kit")
    model_name: str
    model: Model
    settings: ConvertSettings
    target: Target
    layers: tuple[Layer, ...]

    @property
    def name(self) -> str:
        return f"convert {self.model_name} for {self.target.name}"

    def facts(self) -> Mapping[str, object]:
        return {
            **self.model.facts(),
            "convert": self.settings,
            "JetPack": [self.target.platform, shipped_tables()],
            "plugins": self.layers,
        }

    def sources(self) -> Mapping[str, Path]:
        return self.model.sources() | layer_sources(self.layers)

    def blobs(self) -> list[str]:
        return self.model.blobs()

    def run(self, work: Work) -> ModelFile:
        from jetfarm.models.convert import convert_model

        out = work.out / f"model.{self.settings.to}"
        model = convert_model(self.model.open(work), out, self.settings, self.target, work.report, self.layers)
        return relative(model, work.out)
