"""The text of --help. Invoke's own shows an argument as a flag, and a flag that repeats as one without a value."""

import inspect

from invoke.parser.argument import Argument
from invoke.parser.context import ParserContext


def overview(binary: str) -> str:
    return f"""\
Usage: {binary} TASK [ARGUMENT]... [--FLAG]...

  {binary} TASK --help{"":22}a task's arguments and flags, with an example
  {binary} --list{"":27}the tasks
  {binary} --print-completion-script SHELL  for bash, zsh or fish
  {binary} --version
"""


def heading(binary: str, name: str, task: ParserContext, docstring: str) -> str:
    arguments = [_label(each) if each.default is None else f"[{_label(each)}]" for each in task.positional_args]
    return f"Usage: {' '.join([binary, name, *arguments])} [--FLAG]...\n\n{inspect.cleandoc(docstring)}\n"


def rows(task: ParserContext) -> list[tuple[str, str | None]]:
    """The arguments, then the flags in the task's own order."""
    flags = [each for each in task.args.values() if not each.positional]
    return [(_label(each), each.help or "") for each in (*task.positional_args, *flags)]


def _label(argument: Argument) -> str:
    name = argument.names[0]
    if argument.positional:
        return name.upper()
    return f"--{name} {'N' if argument.kind is int else 'VALUE'}" if argument.takes_value else f"--{name}"
