"""The steps that choose the nodes to hold in a wider type, and that prepare a model's build for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from jetfarm.errors import UsageError, did_you_mean
from jetfarm.exhaustion import naming_exhaustion
from jetfarm.farm.step import RecordT, Work
from jetfarm.flow.steps.reference import Reference
from jetfarm.flow.steps.samples import SampleSource
from jetfarm.flow.steps.source import OnModel, layer_sources, relative
from jetfarm.kit.layers import Layer
from jetfarm.models.context import Shapes
from jetfarm.models.findings import NoReference
from jetfarm.records import ModelFile, Record
from jetfarm.records.precision import HeldNode, PrecisionPlan
from jetfarm.store.local import Store

if TYPE_CHECKING:
    from jetfarm.models.arrays import Arrays
    from jetfarm.models.precision.network import Network


@dataclass(frozen=True)
class OnNetwork(OnModel[RecordT]):
    """A step that works on the nodes of an adapted model."""

    layers: tuple[Layer, ...]
    shapes: Shapes

    @property
    def name(self) -> str:
        return f"{self.kind} {self.subject}"

    def facts(self) -> Mapping[str, object]:
        return {**self.model.facts(), "plugins": self.layers, "shapes": self.shapes}

    def sources(self) -> Mapping[str, Path]:
        return self.model.sources() | layer_sources(self.layers)

    def network(self, work: Work) -> "Network":
        from jetfarm.models.precision.network import Network

        return Network.read(self.model.open(work), self.layers, self.shapes)


@dataclass(frozen=True)
class SearchSamples:
    """Every input that the smoke test may use, and more of the user's samples."""

    smoke: Reference
    more: SampleSource | None

    def facts(self) -> Mapping[str, object]:
        own = {label: fact for label, fact in self.smoke.facts().items() if label != "precision"}
        return {"smoke test": own, "samples": self.more}

    def sources(self) -> Mapping[str, Path]:
        more = self.more.sources() if self.more else {}
        return {f"smoke {name}": path for name, path in self.smoke.sources().items()} | more

    def inputs(self, work: Work, network: "Network") -> Iterator["Arrays"]:
        seen = set()
        for inputs in chain(self.smoke.possible_inputs(work), (self.more and self.more.engine_batches()) or ()):
            if (digest := hash(tuple(array.tobytes() for array in inputs.values()))) not in seen:
                seen.add(digest)
                yield network.as_declared(inputs)


@dataclass(frozen=True)
class OnSamples(OnNetwork[RecordT]):
    imports = (*OnNetwork.imports, "PIL.Image")
    samples: SearchSamples

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), **self.samples.facts()}

    def sources(self) -> Mapping[str, Path]:
        return {**super().sources(), **self.samples.sources()}

    def blobs(self) -> list[str]:
        return [*super().blobs(), *self.samples.smoke.blobs()]

    def memory(self, store: Store) -> int:
        return 2 * super().memory(store)  # the exact run and two rounded ones


@dataclass(frozen=True)
class SearchFp32(OnSamples[PrecisionPlan]):
    kind, returns = "precision", PrecisionPlan
    fp32_layers: tuple[str, ...]

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), "fp32_layers": self.fp32_layers}

    def run(self, work: Work) -> PrecisionPlan:
        from jetfarm.models.precision.plan import plan_fp16

        smoke = self.samples.smoke
        try:
            with naming_exhaustion():
                inputs = partial(self.samples.inputs, work, network := self.network(work))
                plan = plan_fp16(network, inputs, smoke.settings, self.fp32_layers, work.report)
        except NoReference as reason:
            return PrecisionPlan(unsearched=reason.message)
        return plan.model_copy(update={"random_inputs": smoke.batches() is None})


class WiderPlans(Record):
    plans: tuple[PrecisionPlan, ...]  # each holds more than the one before


@dataclass(frozen=True)
class RankInt8(OnSamples[WiderPlans]):
    kind, returns = "sensitivity", WiderPlans
    plan: PrecisionPlan
    cache: str  # the digest of the calibration's

    def facts(self) -> Mapping[str, object]:
        return {**super().facts(), "kept nodes": self.plan, "calibration": self.cache}

    def blobs(self) -> list[str]:
        return [*super().blobs(), self.cache]

    def run(self, work: Work) -> WiderPlans:
        from jetfarm.models.precision.plan import plans_for_int8

        cache = work.store.blob(self.cache).read_text(errors="replace")
        inputs = self.samples.inputs(work, network := self.network(work))
        return WiderPlans(plans=plans_for_int8(network, self.plan, inputs, cache, work.report))


class ConstrainedModel(Record):
    model: ModelFile | None  # None if the adapted one will do
    held_nodes: dict[str, JsonValue] | None  # for the request


@dataclass(frozen=True)
class Constrain(OnNetwork[ConstrainedModel]):
    """An engine is keyed by what this gives, so a search that finds the same nodes again rebuilds nothing."""

    kind, returns = "types", ConstrainedModel
    held: tuple[HeldNode, ...]
    fp32_layers: tuple[str, ...]
    in_the_model: bool  # for a TensorRT with no precision flags
    explicit_batch: bool
    probes: bool

    def facts(self) -> Mapping[str, object]:
        own = {
            "kept nodes": self.held,
            "fp32_layers": self.fp32_layers,
            "form": [self.in_the_model, self.explicit_batch, self.probes],
        }
        return {**super().facts(), **own}

    def run(self, work: Work) -> ConstrainedModel:
        from jetfarm.models.formats import open_model
        from jetfarm.models.onnx.file import write_model
        from jetfarm.models.onnx.weights import open_scratch
        from jetfarm.models.precision.constraints import (
            broadcast_constants,
            held_nodes_section,
            nodes_with_exact_constants,
        )
        from jetfarm.models.precision.divergence import add_probes
        from jetfarm.models.precision.typed import typed_model

        try:
            network, out = self.network(work), work.out / "model.onnx"
        except NoReference as reason:  # it is too large; the board can still apply `fp32_layers`
            if self.in_the_model:
                raise UsageError(
                    f"{self.subject}: FP16 cannot be written into it: {reason.message}", "Export it in FP16."
                ) from None
            return ConstrainedModel(model=None, held_nodes=None)
        fp32, fp16 = (network.named([n.name for n in self.held if n.precision == each]) for each in ("fp32", "fp16"))
        matched = self._matched(network)  # a pattern that is meant for constants matches their own layers
        for_range = network.named([each.name for each in self.held if each.for_range]) | matched - fp32
        exact = nodes_with_exact_constants(network, fp32 := fp32 | matched, for_range)
        has_flags = (fp32 or fp16) and not self.in_the_model
        section = held_nodes_section(network, fp32, fp16 - fp32, exact) if has_flags else None
        if self.probes:
            add_probes(network)
        with open_scratch() as scratch:
            reshaped = self.explicit_batch and not self.in_the_model and broadcast_constants(network, exact, scratch)
            if not (self.in_the_model or self.probes or network.was_inlined or reshaped):
                return ConstrainedModel(model=None, held_nodes=section)
            write_model(typed_model(network, fp32, scratch) if self.in_the_model else network.model, out)
        return ConstrainedModel(model=relative(open_model(out), work.out), held_nodes=section)

    def _matched(self, network: "Network") -> set[int]:
        """Where the board applies the patterns too, it is the one to refuse them: it also knows the layers' names."""
        matches = {pattern: network.matching(pattern) for pattern in self.fp32_layers}
        for pattern in (pattern for pattern, found in matches.items() if self.in_the_model and not found):
            raise UsageError(
                f'fp32_layers: "{pattern}" matches no floating-point node.{did_you_mean(pattern, network.names)}',
                f"Correct the pattern. The model's first nodes are {', '.join(network.names[:8])}.",
            )
        return set().union(*matches.values())
