"""What is recorded of a finished build."""

from collections.abc import Sequence
from typing import Any

from jetfarm.agent.trt.generations import Api
from jetfarm.devices.jobs import JobResult
from jetfarm.engines.dla import judge_dla
from jetfarm.engines.latency import latency_of
from jetfarm.engines.request import Request, as_built
from jetfarm.engines.settings import EngineSettings
from jetfarm.models.findings import ModelSummary
from jetfarm.records import Check, EngineRecord, Latency, Tensor, Verdict

_TIMED = "timed"


def engine_record(
    done: JobResult, request: Request, settings: EngineSettings, summary: ModelSummary, notes: Sequence[str], size: int
) -> EngineRecord:
    result = done.result or {}
    checks = []
    if settings.dla:
        with done.log.open(errors="replace") as log:
            checks.append(judge_dla(settings.dla, log, result.get("not_on_dla", 0)))
    if latency := latency_of(result):
        checks.append(Check(name=_TIMED, verdict=Verdict.PASSED, detail="when built", figures=latency.model_dump()))
    outputs = {tensor.name: tensor for tensor in summary.outputs}
    names = settings.outputs or outputs
    wanted = [outputs.get(name) or Tensor(name=name, dtype="float32", shape=None) for name in names]
    return EngineRecord(
        identity=done.identity,
        seconds=done.seconds,
        size=size,
        settings=_applied(request, settings, result),
        inputs=result.get("inputs") or _deduced(summary.inputs, request),
        outputs=result.get("outputs") or _deduced(wanted, request),
        checks=tuple(checks),
        notes=tuple(notes),
    )


def latency_when_built(record: EngineRecord) -> Latency | None:
    """A trtexec before TensorRT 6 times every engine that it builds."""
    return next((Latency.model_validate(check.figures) for check in record.checks if check.name == _TIMED), None)


def _applied(request: Request, settings: EngineSettings, result: dict[str, Any]) -> dict[str, Any]:
    calibration, caches = request["calibration"], request["timing_caches"]
    applied = {
        "route": result["route"],
        "precision": settings.precision,
        "workspace_mb": request["workspace_mb"],
        "max_batch": request["batch"],
        "shapes": {
            name: dict(zip(("min", "opt", "max"), map(list, profile.bounds), strict=True))
            for name, profile in settings.shapes.items()
        },
        "fp32_layers": list(result.get("fp32_layers") or request["fp32_layers"]),
        "calibration": calibration and {key: calibration[key] for key in ("algorithm", "batches")},
        "dla": request["dla"],
        "tactic_sources": None if settings.tactic_sources is None else list(settings.tactic_sources),
        "timing_caches": None if caches is None else len(caches),
    }
    return {key: value for key, value in applied.items() if value is not None}


def _deduced(tensors: Sequence[Tensor], request: Request) -> tuple[Tensor, ...]:
    """trtexec does not tell an engine's tensors, so they follow from the model's."""
    built = as_built(tensors, Api(request["tensorrt"]))
    if request["batch"] is None:
        return tuple(built)
    batch = 1 if request["batch"] == 1 else -1
    given = {tensor["name"]: tensor["shape"] for tensor in request["inputs"]}
    shapes = [given.get(tensor.name) or tensor.shape for tensor in built]
    return tuple(
        tensor.model_copy(update={"shape": shape and (batch, *shape[1:])})
        for tensor, shape in zip(built, shapes, strict=True)
    )
