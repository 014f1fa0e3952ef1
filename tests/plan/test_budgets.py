"""Which bundle of an earlier release a latency is held against."""

from dataclasses import replace

import pytest

from jetfarm.catalog.load import load_catalog
from jetfarm.pipeline.schema import ModelSpec, Pipeline
from jetfarm.plan.budgets import judge_budgets
from jetfarm.plan.flow import Lane
from jetfarm.plan.rack import BoardType, Offer
from jetfarm.plan.result import Result
from jetfarm.plan.steps.board import Timed
from jetfarm.records import BoardIdentity
from tests.release.drafts import NANO, make_draft, publish

OLD, NEW = "8.2.1.8", "8.2.1.9"


def on_tensorrt(bundle, tensorrt, p50_ms):
    identity, model = bundle.identity.model_copy(update={"tensorrt": tensorrt}), bundle.models[0]
    record = model.record.model_copy(update={"identity": identity})
    model = replace(model, record=record, latency=latency_in(bundle).model_copy(update={"p50_ms": p50_ms}))
    return replace(bundle, identity=identity, models=[model])


def latency_in(bundle):
    return bundle.models[0].latency or bundle.models[0].smoke[0].latency


@pytest.mark.parametrize(
    ("earlier", "now", "percents"),
    [
        ({OLD: 10, NEW: 20}, [OLD, NEW], [[-50], [-75]]),
        ({OLD: 10, NEW: 20}, [OLD], [[-50]]),
        ({OLD: 10}, [OLD, NEW], [[-50], []]),
        ({OLD: 10}, [NEW], [[-50]]),
    ],
)
def test_a_latency_is_held_against_its_own_tensorrt_or_the_one_that_it_replaced(tmp_path, earlier, now, percents):
    draft = make_draft(tmp_path)
    (nano,) = (bundle for bundle in draft.bundles if bundle.target.name == NANO)
    bundles = [on_tensorrt(nano, *each) for each in earlier.items()]
    publish(replace(draft, bundles=bundles, wanted_targets=[NANO]), str(tmp_path / "dist"))
    timed = Result(record=Timed(latency=latency_in(nano).model_copy(update={"p50_ms": 5})).model_dump())

    def lane(tensorrt):
        boards = BoardType((Offer(name="a", target=NANO, identity=BoardIdentity(tensorrt=tensorrt)),))
        where = f"{NANO}-trt{tensorrt}" if now[1:] else NANO
        return Lane("segnet", ModelSpec.model_construct(), load_catalog().target(NANO), boards, where, bench=timed)

    lanes = list(map(lane, now))
    judge_budgets(lanes, Pipeline.model_construct(name="segnet", version="9"), [str(tmp_path / "dist")], "")
    assert [[check.figures["percent"] for check in each.budgets] for each in lanes] == percents
