"""A model's rounded run on the PC, held against the smoke test's own limits and the user's tolerances."""

from collections.abc import Callable, Collection
from functools import cached_property
from math import inf

import numpy as np

from jetfarm.models.arrays import Arrays
from jetfarm.models.comparison.channels import Spread
from jetfarm.models.comparison.margins import MARGINS
from jetfarm.models.comparison.measure import ReferenceModel
from jetfarm.models.comparison.tolerance import Tolerances
from jetfarm.models.comparison.values import ValueLimits
from jetfarm.models.comparison.verdict import ceiling_limits, judge_limits, strain
from jetfarm.models.findings import NoReference
from jetfarm.models.onnx.rounding import draw, rounded_model
from jetfarm.models.onnx.runtime import ModelSession
from jetfarm.models.precision.network import Network

_CLOSE = 0.5  # from this strain on, another way of rounding may fail, so that is tried too


class RoundedTrial:
    def __init__(self, network: Network, tolerances: Tolerances) -> None:
        """Raises NoReference if the model cannot run on the PC."""
        self._network, self._tolerances = network, tolerances
        self.judged = ReferenceModel(network.model, network.layers, "fp16").smooth_tensors
        self._exact = ModelSession(network.model, network.layers, self.judged)
        self._outputs = {each.name for each in network.model.graph.output}
        self._last: tuple[Arrays, Arrays] | None = None
        self._last_spared: tuple[Arrays, Arrays] | None = None

    def expected(self, inputs: Arrays) -> Arrays:
        if not self._last or self._last[0] is not inputs:
            self._last = inputs, self._exact.run(inputs)
        return self._last[1]

    def holding(self, fp32_nodes: Collection[str]) -> Callable[[Arrays], float]:
        """Something that says, for any inputs, what share of the tolerance FP16 takes. Above 1 it fails."""
        network = self._network
        model = rounded_model(network.model, network.layers, "fp16", fp32_nodes, network.values)
        session = ModelSession(model, network.layers, self.judged)

        def of_inputs(inputs: Arrays) -> float:
            expected = self.expected(inputs)
            try:
                first = self._strain(expected, rounded := session.run(inputs | draw(0)))
                if first <= 1 and (overflow := self._harm_of_overflows(inputs, rounded)) > 1:
                    return overflow
                is_close = _CLOSE < first <= 1
                return max(first, self._strain(expected, session.run(inputs | draw(1)))) if is_close else first
            except NoReference:  # rounding has broken an index or a shape
                return inf

        return of_inputs

    @cached_property
    def _without_overflows(self) -> ModelSession:
        network = self._network
        model = rounded_model(network.model, network.layers, "fp16", (), network.values, overflows=False)
        return ModelSession(model, network.layers, self.judged)

    def _harm_of_overflows(self, inputs: Arrays, rounded: Arrays) -> float:
        """One may spoil a few values, far below any ceiling. The smoke test allows only what rounding explains."""
        if not self._last_spared or self._last_spared[0] is not inputs:
            self._last_spared = inputs, self._without_overflows.run(inputs | draw(0))
        expected, spared = self.expected(inputs), self._last_spared[1]

        def load(name: str) -> float:
            spread = Spread.of([spared[name]], expected[name])
            limits = ValueLimits.measured(name, expected[name], spread, MARGINS["fp16"])
            return judge_limits(limits, rounded, expected, self._tolerances).load

        floats = (name for name in self.judged if expected[name].dtype.kind == "f")
        with np.errstate(all="ignore"):
            return max((load(name) for name in floats if not np.array_equal(rounded[name], spared[name])), default=0)

    def _strain(self, expected: Arrays, rounded: Arrays) -> float:
        """An output that follows from a choice, such as TopK's, is judged by what the choice is made on."""
        chosen = expected.keys() - set(self.judged)
        if any(np.isfinite(expected[name]).all() and not np.isfinite(rounded[name]).all() for name in chosen):
            return inf
        with np.errstate(all="ignore"):
            return max((self._of_output(name, expected, rounded) for name in self.judged), default=0)

    def _of_output(self, name: str, expected: Arrays, rounded: Arrays) -> float:
        tolerance = self._tolerances.of(name)
        if name in self._outputs and (tolerance.replaces_limits or tolerance.min_cosine is not None):
            return judge_limits(ceiling_limits(name, expected[name], "fp16"), rounded, expected, self._tolerances).load
        return strain({name: expected[name]}, rounded, "fp16")
