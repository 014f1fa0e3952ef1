import pytest

from jetfarm.catalog.load import load_catalog
from jetfarm.engines.settings import EngineSettings
from jetfarm.plan.step import Work
from jetfarm.plan.steps.board import ENGINE_FILE, Engine
from jetfarm.plan.steps.source import Model
from jetfarm.progress import QUIET
from jetfarm.records import BoardIdentity, EngineRecord, ModelFile
from tests.audit.handmade import engine
from tests.plan.toy import on, toy_rack


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (engine("8.2.1.9", 53), ""),  # the board's own TensorRT counts, not its JetPack's
        (engine("8.2.1.9", 62), "built on sm_62, and nano-jp4.6.1 is sm_53"),
        (engine("8.2.1.8", 53), "built by TensorRT 8.2.1.8, and nano-jp4.6.1 has TensorRT 8.2.1.9"),
        (engine("8.0.1.6", 53)[:-1], "but its header says"),
        (b"a header of no known form", ""),
    ],
    ids=["right", "sm", "version", "cut", "unknown"],
)
def test_an_engine_whose_header_contradicts_its_labels_gets_a_warning(tmp_path, monkeypatch, content, doubt):
    def build_engine(*arguments):
        (tmp_path / ENGINE_FILE).write_bytes(content)
        return EngineRecord(identity=BoardIdentity(tensorrt="8.2.1.9"), seconds=1, size=len(content))

    monkeypatch.setattr("jetfarm.engines.build.build_engine", build_engine)
    model = Model(own=ModelFile(format="onnx", path=tmp_path / "m.onnx"))
    step = Engine("m", load_catalog().target("nano-jp4.6.1"), on("a"), (), model, EngineSettings())
    notes = step.run(Work(None, tmp_path, QUIET, toy_rack(["a"])[0].device("a"))).notes
    assert doubt in notes[-1] if doubt else notes == ()
