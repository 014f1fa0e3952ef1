"""engine -> smoke -> bench, each on a board."""

import os
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from jetfarm.catalog.model import Target
from jetfarm.engines.settings import BenchSettings, EngineSettings, SmokeSettings
from jetfarm.errors import UsageError
from jetfarm.plan.result import Result
from jetfarm.plan.step import Need, Step, Work
from jetfarm.plan.steps.checks import failures
from jetfarm.plan.steps.source import Model
from jetfarm.plan.store import Store
from jetfarm.records import BoardIdentity, EngineRecord, Latency, LibraryRecord, Record, SmokeRecord, Verdict

ENGINE_FILE = "model.engine"

# A Nano takes minutes over ResNet-50's 100 MB. Only the order of the guesses matters.
_SECONDS_PER_BYTE = 3e-6


@dataclass(frozen=True)
class OnBoard(Step):
    imports = ("paramiko", "onnx")
    subject: str
    target: Target
    need: Need
    libraries: tuple[Result, ...]

    @property
    def name(self) -> str:
        return f"{self.kind} {self.subject}"

    @property
    def boards(self) -> Need:
        return self.need

    def facts(self) -> Mapping[str, object]:
        names = [library.read(LibraryRecord).file for library in self.libraries]
        digests = {name: library.files[name] for name, library in zip(names, self.libraries, strict=True)}
        return {"board": self.need.kind, "plugins": names, **digests}

    def blobs(self) -> list[str]:
        return [digest for library in self.libraries for digest in library.files.values()]

    def library_paths(self, work: Work) -> list[Path]:
        return [work.folder(library) / library.read(LibraryRecord).file for library in self.libraries]


@dataclass(frozen=True)
class Engine(OnBoard):
    kind = "engine"
    code = (
        "agent/trt",
        "agent/engine_build.py",
        *(f"engines/{name}.py" for name in ("build", "calibration", "request")),
    )  # narrow, since each rebuild takes minutes
    model: Model
    settings: EngineSettings

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), **self.model.facts(), **dict(self.settings)}

    def sources(self) -> Mapping[str, Path]:
        paths = self.settings.files()
        top = os.path.commonpath([path.parent for path in paths]) if paths else ""
        return {f"calibration {path.relative_to(top)}": path for path in paths}

    def blobs(self) -> list[str]:
        return super().blobs() + self.model.blobs()

    def weight(self, store: Store) -> float:
        return _SECONDS_PER_BYTE * sum(store.blob(each).stat().st_size for each in self.model.blobs())

    def run(self, work: Work) -> EngineRecord:
        from jetfarm.engines.build import build_engine

        model, libraries = self.model.open(work), self.library_paths(work)
        record = build_engine(work.board, self.target, model, self.settings, libraries, work.out, work.report)
        doubts = header_doubts(work.out / ENGINE_FILE, self.target, record.identity)
        return record.model_copy(update={"notes": (*record.notes, *doubts)})

    def failure(self, result: Result) -> str:
        return failures(self.name, result.read(EngineRecord).checks)


def header_doubts(engine: Path, target: Target, builder: BoardIdentity) -> list[str]:
    """Where an engine's header contradicts the labels that its bundle will carry.

    They only warn: NVIDIA documents little of the header, and the smoke test shows whether the engine loads.
    """
    from jetfarm.audit.engine import audit_engine
    from jetfarm.engines.validate import as_installed

    label = f"{builder.tensorrt_product} {builder.tensorrt}"
    platform = as_installed(target, builder).platform.model_copy(update={"tensorrt_label": label})
    try:
        checks = audit_engine(engine, target.model_copy(update={"platform": platform}))
    except UsageError:  # a header of no known form
        return []
    return [f"by the engine's header, {check.detail}" for check in checks if check.verdict is Verdict.FAILED]


@dataclass(frozen=True)
class Trial(OnBoard):
    """A step that runs a finished engine."""

    code = ("agent/trt", "agent/cudart.py", "agent/engine_run.py", "engines", "models/arrays.py")
    engine: Result
    reference: Result | None

    def facts(self) -> Mapping[str, object]:
        reference = [self.reference.files, self.reference.record] if self.reference else None
        return {**super().facts(), "engine": self.engine.files[ENGINE_FILE], "reference": reference}

    def blobs(self) -> list[str]:
        return [
            *super().blobs(),
            *self.engine.files.values(),
            *(self.reference.files.values() if self.reference else ()),
        ]

    def is_provisional(self, result: Result) -> bool:
        """A real board's access to its GPU can be mended. An emulated board will never have one."""
        return self.lacked_a_gpu(result) and not self.target.platform.emulated

    @abstractmethod
    def lacked_a_gpu(self, result: Result) -> bool: ...

    def arguments(self, work: Work) -> tuple[Path, EngineRecord, list[Path], Path | None]:
        reference = work.folder(self.reference) if self.reference and self.reference.files else None
        engine = work.folder(self.engine) / ENGINE_FILE
        return engine, self.engine.read(EngineRecord), self.library_paths(work), reference


@dataclass(frozen=True)
class Smoke(Trial):
    kind = "smoke"
    settings: SmokeSettings
    no_reference: str

    @property
    def creators(self) -> list[str]:
        return [name for library in self.libraries for name in library.read(LibraryRecord).creators]

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), "smoke settings": self.settings, "creators": self.creators}

    def sources(self) -> Mapping[str, Path]:
        return {f"smoke {key}": path for key in ("inputs", "expected") if (path := getattr(self.settings, key))}

    def run(self, work: Work) -> SmokeRecord:
        from jetfarm.engines.smoke import smoke_test

        arguments = (work.board, self.target, *self.arguments(work), self.settings, work.out, work.report)
        return smoke_test(*arguments, creators=self.creators, no_reference=self.no_reference)

    def failure(self, result: Result) -> str:
        return failures(self.name, result.read(SmokeRecord).checks)

    def lacked_a_gpu(self, result: Result) -> bool:
        return any(check.detail == "no GPU" for check in result.read(SmokeRecord).checks)


class Timed(Record):
    latency: Latency | None  # None on a board with no GPU


@dataclass(frozen=True)
class Bench(Trial):
    """It only measures. Budgets are judged afterwards, so that changing one needs no board."""

    kind = "bench"
    settings: BenchSettings

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), "runs": self.settings.runs, "warmup_ms": self.settings.warmup_ms}

    def run(self, work: Work) -> Timed:
        from jetfarm.engines.bench import bench_engine

        arguments = self.arguments(work)
        return Timed(latency=bench_engine(work.board, self.target, *arguments, self.settings, work.out, work.report))

    def lacked_a_gpu(self, result: Result) -> bool:
        return result.read(Timed).latency is None
