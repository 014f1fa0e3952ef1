import json
import os
import shlex
import subprocess
import sys

import pytest

from jetfarm.tasks import namespace
from tests.core.words import parsed

HEAVY = {"docker", "paramiko", "onnx", "numpy", "pydantic", "rich", "distributed", "boto3"}


@pytest.mark.parametrize("name", sorted(namespace.task_names))
def test_every_task_has_help_for_each_flag_and_an_example_that_parses(name):
    task = namespace[name]
    assert all(argument.help for argument in task.get_arguments())
    example = task.__doc__.partition("Example:")[2].strip().splitlines()[0]
    words = shlex.split(example.partition("jetfarm ")[2])
    assert namespace[parsed(words).name] is task


def test_listing_tasks_imports_nothing_heavy():
    code = "import sys, jetfarm.cli; print(*{name.partition('.')[0] for name in sys.modules})"
    assert not HEAVY & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_an_optional_argument_may_stand_anywhere():
    call = parsed(["run", "--target", "nano", "build", "--target=tx2", "--json"])
    assert (call.args.pipeline.value, call.args.target.value) == ("build", ["nano", "tx2"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["biuld"], "Did you mean build?"),
        (["run", "--traget", "nano"], "Did you mean --target?"),
        (["run", "--jobs", "many"], "--jobs needs a whole number"),
        (["devices", "add", "nano1"], "Did you mean devices.add?"),
        (["--help", "biuld"], "Did you mean build?"),
        (["init", "--", "robot"], "no task takes words after --"),
        (["--json", "targets"], "--json must come after the task's name"),
        (["check", "--target", "nano"], "check needs MODEL"),
        (["check", "m.onnx", "--target", "nano", "tx2"], "For several, repeat --target"),
        (["check", "m.onnx", "-t", "nano"], "Did you mean --target?"),
        (["run", "nothing.yaml"], "no such pipeline"),
        (["run", "--sign-key", ""], "--sign-key needs a value"),
        (["run", "--target", "--json"], "--target needs a value"),
        (["run", "--allow-not-run=no"], "takes no value"),
        (["run"], "name a pipeline"),
        (["build", "--target", "nano-jp5.1.2"], "nano-jp4.6.6"),
    ],
)
def test_a_wrong_call_has_status_1_and_a_way_on(jetfarm, words, message):
    assert message in jetfarm(*words, status=1).stderr


def test_an_error_is_json_too(jetfarm):
    assert json.loads(jetfarm("run", "nothing", "--json", status=1).stdout)["exit_status"] == 1


def test_a_task_of_the_projects_own_is_sent_to_invoke(jetfarm):
    jetfarm("init")
    assert "run with `invoke`" in jetfarm("flash", status=1).stderr


@pytest.mark.parametrize("words", [["check", "--help"], ["help", "check"], ["-h", "check"], ["check", "m.onnx", "-h"]])
def test_help_shows_arguments_values_and_the_example(jetfarm, words):
    said = jetfarm(*words).stdout
    assert said.startswith("Usage: jetfarm check MODEL [--FLAG]...")
    assert "--target VALUE" in said
    assert "Example: jetfarm check" in said


@pytest.mark.parametrize("words", [[], ["help"], ["--help"]])
def test_help_alone_lists_the_tasks(jetfarm, words):
    assert "devices.add" in jetfarm(*words).stdout


@pytest.mark.parametrize("words", [["init", "--dry-run"], ["init", "--dry"], ["--dry", "init"], ["init", "--dry", "x"]])
def test_a_dry_run_changes_nothing(jetfarm, tmp_path, words):
    assert "would write" in jetfarm(*words).stdout
    assert not list(tmp_path.iterdir())


def test_a_dry_run_that_fails_does_not_say_that_nothing_would_run(jetfarm):
    assert not jetfarm("build", "--target", "tx2-jp3.3", "--plugin", "add", "--dry-run", status=1).stdout


@pytest.mark.parametrize("words", [["--help"], ["--print-completion-script", "bash"], ["init", "--dry-run"]])
def test_output_that_nobody_reads_is_no_traceback(words, tmp_path):
    unread, written = os.pipe()
    os.close(unread)
    done = subprocess.run(
        [sys.executable, "-m", "jetfarm", *words], cwd=tmp_path, stdout=written, stderr=subprocess.PIPE
    )
    os.close(written)
    assert done.stderr == b""


def test_what_a_task_imports_is_compiled_once(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    code = "import sys, jetfarm.cli; jetfarm.cli.main(); print(sys.dont_write_bytecode)"
    said = subprocess.check_output([sys.executable, "-c", code, "init", "--dry-run"], cwd=tmp_path, env=env, text=True)
    assert said.endswith("False\n")
