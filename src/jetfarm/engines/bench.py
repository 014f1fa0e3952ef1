"""Timing an engine on a board, in whatever power mode the board is in."""

from collections.abc import Sequence
from pathlib import Path

from jetfarm.catalog.model import Target
from jetfarm.devices.device import Device
from jetfarm.engines.failure import job_failure, logged_failure
from jetfarm.engines.run import Timing, engine_inputs, run_engine
from jetfarm.engines.settings import BenchSettings
from jetfarm.models.arrays import load_arrays
from jetfarm.progress import QUIET, Reporter
from jetfarm.records import EngineRecord, Latency


def bench_engine(
    device: Device,
    target: Target,
    engine: Path,
    record: EngineRecord,
    libraries: Sequence[Path],
    reference: Path | None,
    settings: BenchSettings,
    out: Path,
    report: Reporter = QUIET,
) -> Latency | None:
    """Writes out/bench.log. None if the board has no GPU."""
    inputs = engine_inputs(record, reference and load_arrays(reference / "inputs.npz"))
    timing = Timing(settings.runs, settings.warmup_ms)
    run = run_engine(device, target, engine, record, libraries, inputs, timing, out / "bench.log", report)
    if failure := job_failure(run.job, target) or logged_failure(run.job, target):
        raise failure.error(f"the engine did not run on {device.name}")
    return run.latency
