import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jetfarm.engines.diagnosis import diagnose
from jetfarm.engines.known_errors import load_messages
from jetfarm.project import Project
from tests.engines import errors_page
from tests.engines.rig import target_named

MESSAGES = {message.id: message for message in load_messages(Project(errors_page.ROOT))}
EXAMPLES = [(message, example) for message in MESSAGES.values() for example in message.examples]
NEVER_BLAMED = [example for message, example in EXAMPLES if message.kind in ("harmless", "note")]
RUNNING, PASSED, FAILED = (
    f"&&&& {word} TensorRT.trtexec [TensorRT v8201] # trtexec --onnx=Killed.onnx"
    for word in ("RUNNING", "PASSED", "FAILED")
)
NO_MOD = "[02/03/2024-10:00:01] [E] [TRT] 3: getPluginCreator could not find plugin: Mod version: 1"
PLUGIN_FAILED = (
    "[E] 2: [pluginV2DynamicExtRunner.cpp::execute::115] Error Code 2: Internal Error "
    "(Assertion status == kSTATUS_SUCCESS failed.)"
)
TRACEBACK = "Traceback (most recent call last):"
NO_PACKAGE = 'Could not find a package configuration file provided by "VPI" with any'
NOISE = [MESSAGES[name].examples[0] for name in ("gstreamer-scanner", "deepstream-first-run", "engine-loaded")]
PASTES = {
    "one line": " ".join,
    "no-break spaces": lambda lines: "\n".join(lines).replace(" ", "\u00a0"),
    "terminal": lambda lines: "\n".join(line[at : at + 80] for line in lines for at in range(0, len(line), 80)),
    "mail": lambda lines: "\n".join(textwrap.fill(line, 72, break_on_hyphens=False) for line in lines),
}


@pytest.fixture(scope="module")
def explain(tmp_path_factory):
    log = tmp_path_factory.mktemp("explain") / "build.log"

    def run(*lines, target=None):
        log.write_text("\n".join(lines) + "\n", errors="replace")
        return diagnose(log, target and target_named(target))

    return run


def test_every_message_is_known_by_its_examples(explain):
    assert all(message.examples for message in MESSAGES.values())
    for message, example in EXAMPLES:
        companions = MESSAGES[message.companion].examples if message.companion else ()
        found = explain(example, *companions, target="nano" if message.other_version_of else None)
        told = [cause for cause in (found.cause, *found.notes) if cause]
        expected = [message.id] * (message.kind not in ("harmless", "context"))
        expected += [message.companion] if message.companion and MESSAGES[message.companion].kind == "note" else []
        assert [cause.id for cause in told] == expected, example
        assert (found.cause is not None) == (message.kind in ("cause", "general", "symptom")), example
        assert all(cause.fix and "?" not in cause.cause and "{" not in cause.cause + cause.fix for cause in told), (
            example
        )


@pytest.mark.parametrize(
    ("target", "line", "fix"),
    [
        ("tx2-jp3.3", "UFFParser: Parser error: pool/Max: Reduce operator not supported", "as pooling"),
        (
            "tx2-jp3.3",
            "Validator error: FPN/Cast_1: Unsupported operation _Cast",
            "4 has no registry. JetPack 4.2 brings",
        ),
        ("tx2-jp4.2", "Validator error: FPN/Cast_1: Unsupported operation _Cast", "to the Cast plugin."),
        ("nano-jp4.3", "Validator error: add/add: Unsupported operation _AddV2", "built-in addition"),
        ("nano-jp4.3", "Validator error: up/x: Unsupported operation _ResizeNearestNeighbor", "ResizeNearest plugin"),
        ("nano-jp4.3", "Parser error: relu/Minimum: Unsupported binary op min with constant right", "Clip"),
        ("nano-jp4.3", "[TensorRT] ERROR: Function not implemented", "ResizeNearest plugin"),
        ("nano-jp4.3", "OSError: libresize.so: undefined symbol: cudaGetLastError", "-lcudart"),
        ("nano-jp4.2", "Validator error: leaky/x: Unsupported operation _LeakyRelu", "own slope"),
        ("nano-jp4.2", "Validator error: lambda/Abs: Unsupported operation _Abs", "rewrites Abs"),
        ("nano-jp4.3", "No importer registered for op: Swish", "no plugins before TensorRT 7.1"),
        (
            "nano-jp4.5.1",
            "getPluginCreator could not find plugin Einsum version 1",
            "JetPack 4.6.1 brings TensorRT 8.2",
        ),
        ("xavier-nx-jp4.6", NO_MOD, "JetPack 5.1 brings TensorRT 8.5"),
        ("xavier-nx", "No importer registered for op: LayerNormalization", "No JetPack for this board"),
        ("tx2-jp4.5.1", "getPluginCreator could not find plugin RoiAlign version 1", "rewrites it as matrix products"),
        ("tx2-jp4.5.1", "getPluginCreator could not find plugin NonMaxSuppression version 1", "the library's NMS"),
        ("tx2-jp4.3", "No importer registered for op: NonMaxSuppression", "finish on the CPU"),
        ("tx2-jp4.5.1", "getPluginCreator could not find plugin EfficientNMS_TRT version 1", "the library's NMS"),
        ("nano-jp4.6", PLUGIN_FAILED, "EfficientNMS_TRT"),
        ("nano-jp4.6.1", PLUGIN_FAILED, "contains GPU code"),
        ("nano-jp4.4", "libnvinfer.so.6: cannot open shared object file", "Build it again for this JetPack"),
        ("nano-jp4.4", "libnvinfer.so.7: cannot open shared object file", "Install nvidia-jetpack"),
        ("orin-nano-jp6.2", "libnvdla_compiler.so: cannot open shared object file", "nvidia-l4t-dla-compiler"),
        ("nano", "libnvdla_compiler.so: cannot open shared object file", "comes with the board's L4T"),
        ("nano", "/lib/libgomp.so.1: cannot allocate memory in static TLS block", "LD_PRELOAD=/lib/libgomp.so.1"),
        (None, NO_MOD, "on any board but nano, nano-2gb, tx1, tx2,"),
    ],
)
def test_the_fix_is_one_that_the_board_can_take(explain, target, line, fix):
    assert fix in explain(line, target=target).cause.fix


def test_no_plugin_is_advised_for_a_data_dependent_shape(explain):
    fix = explain("getPluginCreator could not find plugin NonZero version 1", target="tx2").cause.fix
    assert "plugin" not in fix
    assert "brings" not in fix


@pytest.mark.parametrize("line", ["ERROR: something new", "Segmentation fault"])
def test_check_is_advised_only_where_the_log_names_a_model(explain, line):
    assert "jetfarm check" not in explain(line).cause.fix
    assert "jetfarm check" in explain("Loading model.onnx", line).cause.fix


@pytest.mark.parametrize("paste", PASTES.values(), ids=PASTES)
def test_a_pasted_log_reads_as_the_original(explain, paste):
    assert explain(paste(NOISE)).cause is None
    assert explain(paste([*NOISE, "Segmentation fault"])).cause.id == "engine-crash"
    for name in ("shape-tensor", "binding-name", "python-api-8", "static-tls", "lfs-pointer", "builder-assertion"):
        example = MESSAGES[name].examples[0].replace("Error Code", "[E] Error Code")
        assert explain(paste([*NOISE, example, FAILED])).cause.id == name


def test_a_cause_is_found_anywhere_in_a_long_line(explain):
    assert (
        explain("gcc -c a.c " * 1000 + "a.c: fatal error: zlib.h: No such file or directory").cause.id
        == "header-missing"
    )


@pytest.mark.parametrize(
    "line",
    [
        "[TRT]    4: [network.cpp::validate::2671] something new",
        "[cuda]   unknown (error 30) (hex 0x1E)",
        "** ERROR: <main:707>: something new",
        "0:00:01.869691879 10437 0x7f64002d30 ERROR   nvinfer gstnvinfer.cpp:613: something new",
        "[E:onnxruntime:, sequential_executor.cc:339 Execute] Non-zero status code returned",
        "onnxruntime.capi.onnxruntime_pybind11_state.Fail: [ONNXRuntimeError] : 1 : FAIL : something new",
        "ERROR ❌ something new",
        "CUDA error 1 at yololayer.cu:52",
        "AssertionError",
        "make: *** No rule to make target 'all'.  Stop.",
        "bash: trtexec: command not found",
        "trtexec command not found",
        "An error occurred. Exiting...",
        "[gstreamer] gstDecoder -- failed to handle incoming buffer",
        "cannot map the frobnicator",
        "ValueError: WARNING something new",
        "> > Traceback (most recent call last):",
        "#6 36.81 E: something new",
        "(-5: Bad argument) CAP_IMAGES: can't find starting number (in the name of file): results.avi",
    ],
)
def test_a_failure_is_seen_even_where_its_cause_is_unknown(explain, line):
    assert explain(line).cause is not None


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (
            [
                "(gst-plugin-scanner:6): GStreamer-WARNING **: 01:59:48.077: Failed to load plugin 'libgstnvjpeg.so': "
                "libGLdispatch.so.0: cannot allocate memory in static TLS block"
            ],
            "libGLdispatch.so.0 was loaded too late",
        ),
        (["a.pb.h:10:40: fatal error: port_def.inc: 没有那个文件或目录"], "header port_def.inc was not found"),
        (["libyolo.so: Kann die Shared-Object-Datei nicht öffnen"], "libyolo.so is missing"),
        (["a.cpp:259:63: error: \u2018gst_init\u2019 was not declared in this scope"], "a.cpp:259 uses gst_init"),
        (["CMake Error at CMakeLists.txt:6 (find_package):", *textwrap.wrap(NO_PACKAGE, 30)], "did not find VPI"),
        (
            ["While parsing node number 7 [Gather]:", "[8] Assertion failed: indices.rank() == 1"],
            "node 7 (Gather) as the model uses it. It needs: indices.rank() == 1",
        ),
        (
            ["While parsing node number 7 [Gather]:", "[8] Assertion failed: axis >= 0 && axis < nbDims"],
            "The axis of node 7 (Gather) is out of range",
        ),
        (["`CMake Error at CMakeLists.txt:6 (find_package):`", f"  `{NO_PACKAGE}`"], "did not find VPI"),
        (["**Killed**"], "memory ran out"),
        (["CUDA error 222 at yololayer.cu:37", "Aborted"], "newer CUDA than the driver"),
        (["CUDA error 715 at yololayer.cu:37"], "error 715"),
        (["App run failed", "NvDsInfer Error: NVDSINFER_CUSTOM_LIB_FAILED"], "custom library"),
        (["error: subprocess-exited-with-error", "ERROR: Failed building wheel for onnx"], "no wheel of onnx"),
        (["    assert len(outputs) == 3", "AssertionError"], "expects 3 outputs"),
        (["    assert height % 32 == 0", "AssertionError"], "It needs: height % 32 == 0"),
        (["ERROR: Could not install packages due to an OSError: [Errno 13] Permission denied: '/a'"], "may not read"),
        (["VIDIOC_STREAMON: No space left on device"], "USB bus"),
        (["ld: a.o: undefined reference to symbol 'dlopen@@GLIBC_2.17'"], "definition of dlopen"),
        (["ModuleNotFoundError   Traceback (most recent call last)", "KeyError: 'anchors'"], "anchors"),
        (["KeyError: 'anchors'", "ModuleNotFoundError: No module named 'onnx'"], "no module onnx"),
    ],
)
def test_the_cause_names_its_subject(explain, lines, said):
    assert said in explain(*lines).cause.cause


def test_the_board_is_read_from_the_log(explain):
    found = explain(RUNNING, "[I] Compute Capability: 5.3", NO_MOD, FAILED)
    assert (found.tensorrt, found.command) == ("8.2", "trtexec --onnx=Killed.onnx")
    assert "No JetPack for this board" in found.cause.fix


@pytest.mark.parametrize(
    ("lines", "cause", "line"),
    [
        ([RUNNING, "[E] Could not load plugin library: a.so, due to: ?", NO_MOD, FAILED], "library-not-loaded", 2),
        ([RUNNING, "launch failed: no kernel image is available for execution on the device", PASSED], "wrong-sm", 2),
        ([RUNNING, "[E] While parsing node number 3 [Mod]", NO_MOD, "[E] Parsing model failed"], "operator-missing", 3),
        (["UFFParser: Parser error: a/Max: Reduce operator not supported", "Segmentation fault"], "uff-reduce", 1),
        ([RUNNING, "[E] Error Code 2: OutOfMemory", NO_MOD, FAILED], "operator-missing", 3),
        ([RUNNING, "[E] Error Code 2: OutOfMemory", "[E] Engine set up failed", FAILED], "out-of-memory", 2),
        ([RUNNING, "[E] [TRT] something new", "[E] Engine set up failed", FAILED], "unknown-error", 2),
        ([RUNNING, 'trtexec: graph.cpp:1059: Assertion `0 && "Unsupported type"\' failed.'], "assertion-text", 2),
        (["ERROR: ../nvdsinfer/nvdsinfer_func_utils.cpp:31 [TRT]:", "ERROR: something new"], "unknown-error", 2),
        (["ERROR: something new", "ERROR: something else"], "unknown-error", 1),
        (["ERROR: ../nvdsinfer/nvdsinfer_func_utils.cpp:31 [TRT]:", "[E] Engine set up failed"], "engine-failed", 2),
        ([TRACEBACK, "AttributeError: 'NoneType' object has no attribute 'create_execution_context'"], "no-engine", 2),
        ([TRACEBACK, '  File "a.py", line 3, in <module>'], "traceback", 1),
        ([RUNNING, "[V] [TRT] Tactic: 0 Time: 0.45"], "no-verdict", 2),
        ([RUNNING, PASSED, RUNNING, FAILED, RUNNING, PASSED], "engine-failed", 4),
        (["build.sh: line 3:  9120 Killed                  python3 onnx_to_tensorrt.py"], "killed", 1),
        (["\x1b[31m[TensorRT] ERROR: Magic tag\x1b[0m does not match"], "not-an-engine", 1),
    ],
)
def test_the_first_real_cause_is_blamed(explain, lines, cause, line):
    found = explain(*lines).cause
    assert (found.id, found.line) == (cause, line)


@pytest.mark.parametrize(
    "lines",
    [
        [],
        [RUNNING, *NEVER_BLAMED, PASSED, "[W] [TRT] a line after the verdict"],
        [RUNNING, "[E] Error Code 2: OutOfMemory", "[E] [TRT] something new", PASSED],
        ["[TRT] [W] Unknown embedded device detected. Using 59655MiB as the allocation cap"],
        ["[TRT] [W] Unable to load libcudnn.so.8: cannot open shared object file"],
        ["ERROR: [TRT]: Version tag does not match", "[UID 1]: Load new model:config.txt sucessfully"],
        ["-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)", "-- Performing Test HAVE_NEON - Failed"],
        ["CMake Warning at a.cmake:2 (find_package):", "", f"  {NO_PACKAGE}", "-- Configuring done"],
        ["max abs error: 0.0012", "error: 0"],
        ["Tests failed:  0", "12 passed, 0 failed", "g++ -Wno-error=deprecated -c src/error.cpp"],
        ["cannot map the frobnicator", *["frame done"] * 12],
        ["cannot map the frobnicator", "App run successful"],
        ["a.c:3:1: warning: unused result", '    3 | puts("cannot open");', 'puts("cannot open");'],
        [MESSAGES["pip-index-down"].examples[0], "Successfully installed onnx-1.11.0"],
        ["[TensorRT] WARNING: Skipping tactic 8 due to oom error on requested size of 52 detected for tactic 4."],
        ["Average over 10 runs is 0.18319 ms (percentile time is 0.366592)."],
    ],
)
def test_a_log_without_a_failure_shows_none(explain, lines):
    assert explain(*lines).cause is None


@given(st.lists(st.sampled_from(NEVER_BLAMED)), st.lists(st.sampled_from([example for _, example in EXAMPLES])))
def test_harmless_lines_before_the_cause_change_nothing(explain, before, after):
    cause = explain(*before, "Version tag does not match", *after).cause
    assert (cause.id, cause.line) == ("engine-format", len(before) + 1)


@given(st.lists(st.text().map(lambda text: text.replace("\0", "")) | st.sampled_from([RUNNING, PASSED, "x" * 9000])))
def test_any_text_can_be_explained(explain, lines):
    cause = explain(*lines).cause
    assert cause is None or cause.line


def test_the_status_says_whether_the_log_shows_a_failure(jetfarm, tmp_path):
    (tmp_path / "bad é.log").write_bytes("\r\n".join(["\ufeff" + RUNNING, NO_MOD, FAILED]).encode() + b"\xff")
    (tmp_path / "good.log").write_text("\n".join([RUNNING, *NEVER_BLAMED, PASSED]))
    (tmp_path / "model.engine").write_bytes(b"ptrt\0\0\0")
    shown = jetfarm("explain", "bad é.log", "--target", "nano", status=2).stdout
    assert all(part in shown for part in ("no Mod", "line 2", "fix:", "command: trtexec", str(tmp_path / "bad é.log")))
    assert json.loads(jetfarm("explain", "good.log", "--json").stdout)["cause"] is None
    assert "not a log" in jetfarm("explain", "model.engine", status=1).stderr
    assert "No such file" in jetfarm("explain", "missing.log", status=1).stderr


def test_a_project_adds_its_own_messages(tmp_path):
    (tmp_path / "targets").mkdir()
    entry = {"id": "camera", "match": r"(?P<name>\w+) is busy", "cause": "Another program holds {name}."}
    (tmp_path / "targets" / "diagnosis.yaml").write_text(json.dumps({"messages": [entry]}))
    (tmp_path / "app.log").write_text("video0 is busy\nKilled\n")
    assert diagnose(tmp_path / "app.log", project=Project(tmp_path)).cause.cause == "Another program holds video0."


def test_the_page_of_errors_is_in_step_with_the_data():
    assert MESSAGES.keys() >= errors_page.TYPICAL
    assert errors_page.PAGE.read_text() == errors_page.page(), "run: python -m tests.engines.errors_page"
