"""The `jetfarm` command: Invoke with the same tasks, and a command line that reads as other programs' do."""

import signal
import sys
from collections.abc import Mapping

from invoke.collection import Collection
from invoke.exceptions import ParseError
from invoke.parser.context import ParserContext
from invoke.program import Program

from jetfarm import __version__
from jetfarm.errors import did_you_mean
from jetfarm.tasks import namespace


class _Program(Program):
    def parse_core(self, argv: list[str] | None) -> None:
        # Invoke turns bytecode off, and what the tasks import later would be compiled again at every start.
        setting = sys.dont_write_bytecode
        super().parse_core(argv)
        sys.dont_write_bytecode = setting

    def parse_cleanup(self) -> None:
        # Help and lists end quietly in `| head`. Tasks must not: they also write to sockets.
        previous = signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        super().parse_cleanup()
        signal.signal(signal.SIGPIPE, previous)

    def parse_tasks(self) -> None:
        if (words := self.core.unparsed) and not self.args.complete.value:
            contexts = contexts_by_name(self.collection)
            if words[0] in contexts and {"--help", "-h"} & set(words):
                self.args.help.value, self.core.unparsed = words[0], []
            else:
                self.core.unparsed = spelled_out(words, contexts, self.initial_context)
        try:
            super().parse_tasks()
        except ValueError as error:
            raise ParseError(f"error: a flag needs a number: {str(error).rpartition(': ')[2]} is none.") from None


def contexts_by_name(tasks: Collection) -> dict[str, ParserContext]:
    return {name: each for each in tasks.to_contexts() for name in (each.name or "", *each.aliases)}


def spelled_out(words: list[str], contexts: Mapping[str, ParserContext], core: ParserContext) -> list[str]:
    """Turn positional arguments into flags. Invoke has no optional ones, and takes a mistyped flag for one."""
    name, *rest = words
    if name not in contexts:
        raise ParseError(f'error: no task is called "{name}".{did_you_mean(name, contexts)}\nSee --list.')
    task = contexts[name]
    given = {word.partition("=")[0] for word in rest}
    unfilled = [flag for each in task.positional_args if (flag := f"--{each.names[0]}") not in given]
    arguments, flags = [name], list[str]()
    while rest:
        word = rest.pop(0)
        flag = word.partition("=")[0]
        if not word:
            raise ParseError(f"error: {name} was given an empty argument. Is a variable unset?")
        if not word.startswith("-") and unfilled:
            arguments.append(f"{unfilled.pop(0)}={word}")
        elif word in contexts:
            return arguments + flags + spelled_out([word, *rest], contexts, core)
        elif flag in task.flags or flag in core.flags or flag in task.inverse_flags:
            owner = task if flag in task.flags else core
            flags.append(
                _with_value(word, rest) if flag in owner.flags and owner.flags[flag].takes_value else _bare(word)
            )
        else:
            raise ParseError(
                f'error: {name} does not take "{word}".{did_you_mean(flag, task.flags)}\nSee {name} --help.'
            )
    return arguments + flags


def _with_value(word: str, rest: list[str]) -> str:
    """An unset variable in CI must not turn `--sign-key $KEY` into no signature."""
    flag, equals, value = word.partition("=")
    if not equals and rest and not rest[0].startswith("--"):
        value = rest.pop(0)
    if not value:
        raise ParseError(f"error: {flag} needs a value. Is a variable unset?")
    return f"{flag}={value}"


def _bare(word: str) -> str:
    if "=" in word:
        raise ParseError(f"error: {word.partition('=')[0]} takes no value. Give it alone, or leave it out.")
    return word


def main() -> None:
    _Program(namespace=namespace, version=__version__, name="jetfarm", binary="jetfarm", binary_names=["jetfarm"]).run()


def checkout() -> None:
    """./inv, which takes its tasks from tasks.py."""
    _Program(version=__version__, name="jetfarm", binary="./inv", binary_names=["inv", "./inv"]).run()
