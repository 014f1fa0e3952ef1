"""Run one step here and now, and store its result. A PC and a cluster's worker do this alike."""

import time
from collections.abc import Callable
from pathlib import Path

from jetfarm import files
from jetfarm.devices.device import Device
from jetfarm.errors import UsageError
from jetfarm.plan.result import Result
from jetfarm.plan.step import Step, Work, import_alone, ingredients
from jetfarm.plan.store import Store
from jetfarm.progress import Relay, Reporter


def perform(
    step: Step,
    key: str,
    store: Store,
    device: Device | None,
    report: Reporter,
    *,
    force: bool,
    ran: Callable[[], object],
) -> Result:
    """`ran` is called when the step has done its work, and only the storing is left."""
    # Another process may be making the same thing: wait for it, and take its result.
    with store.lock(key, report):
        if not force and (found := store.find(key)):
            return found
        import_alone(*step.imports)
        start, board = time.monotonic(), device.name if device else ""
        with store.scratch(key) as out:
            with store.running_on(key, board), _Logged(report, store.log(key)) as logged:
                record = step.run(Work(store, out, logged, device))
                seconds = time.monotonic() - start
                ran()
            if files.digest_of(ingredients(step)) != key:
                raise UsageError(f"{step.name}: its files were edited while it ran.", "Run it again.")
            result = _judged(step, Result(record=record.model_dump(mode="json"), seconds=seconds, device=board))
            if not result.reusable:
                store.forget(key, report)  # --force may have overturned a stored one
                return result
            with store.unswept():
                result = result.model_copy(update={"files": store.take(out)})
                store.save(key, result)
            files.remove(out)
        if step.portable:
            store.share(key, result, report, replace=True)
        return result


def _judged(step: Step, result: Result) -> Result:
    return result.model_copy(update={"failure": step.failure(result), "provisional": step.is_provisional(result)})


class _Logged(Relay):
    def __init__(self, inner: Reporter, path: Path) -> None:
        super().__init__(inner, inner.cancel)
        self._file = path.open("w", encoding="utf-8", errors="replace", buffering=1)

    def __enter__(self) -> Reporter:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def log(self, line: str) -> None:
        if not self._file.closed:
            self._file.write(line.rstrip("\n") + "\n")
        super().log(line)
