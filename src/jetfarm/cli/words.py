"""From the words that were typed to those that Invoke parses, with an error for each usual mistake."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from pathlib import Path

from invoke.collection import Collection
from invoke.exceptions import ParseError
from invoke.parser.argument import Argument
from invoke.parser.context import ParserContext

from jetfarm.errors import did_you_mean

Contexts = Mapping[str, ParserContext]

_NUMBERS = {int: "a whole number", float: "a number"}


def contexts_by_name(tasks: Collection) -> dict[str, ParserContext]:
    return {name: each for each in tasks.to_contexts() for name in (each.name or "", *each.aliases)}


def task_named(words: Sequence[str], contexts: Contexts) -> ParserContext:
    """The task that the words begin with."""
    name, dotted = words[0], ".".join(words[:2])
    if dotted != name and dotted in contexts:
        raise ParseError(f'error: no task is called "{words[0]} {words[1]}". Did you mean {dotted}?')
    if name in contexts:
        return contexts[name]
    if name.startswith("-"):
        raise ParseError(f"error: {name} must come after the task's name.\nSee --list.")
    own = " Those of your tasks.py run with `invoke`." if Path("tasks.py").is_file() else ""
    near = did_you_mean(name, [*contexts, "--version"])
    raise ParseError(f'error: no task is called "{name}".{near}\nSee --list.{"" if near else own}')


def spelled_out(words: Sequence[str], contexts: Contexts, core: ParserContext) -> list[str]:
    """Turn positional arguments into flags. Invoke has no optional ones, and takes a mistyped flag for one."""
    task, (name, *rest) = task_named(words, contexts), words
    given = {word.partition("=")[0] for word in rest}
    unfilled = [each for each in task.positional_args if f"--{each.names[0]}" not in given]
    known = ChainMap(task.flags, core.flags)
    arguments, flags = [name], list[str]()
    while rest:
        word = rest[0]
        if not word:
            raise ParseError(f"error: {name} was given an empty argument. Is a variable unset?")
        if unfilled and not word.startswith("-"):
            arguments.append(f"--{unfilled.pop(0).names[0]}={rest.pop(0)}")
        elif word in contexts:
            break
        elif (flag := word.partition("=")[0]) in known and known[flag].takes_value:
            flags.append(_with_value(known[flag], rest))
        elif flag in known or flag in task.inverse_flags:
            flags.append(_bare(rest.pop(0)))
        else:
            raise ParseError(f'error: {name} does not take "{word}".{_meant(word, task, flags)}\nSee {name} --help.')
    if missing := [each.names[0].upper() for each in unfilled if each.default is None]:
        raise ParseError(f"error: {name} needs {' and '.join(missing)}.\nSee {name} --help.")
    return arguments + flags + (spelled_out(rest, contexts, core) if rest else [])


def _meant(word: str, task: ParserContext, flags: Sequence[str]) -> str:
    last = flags[-1].partition("=")[0] if flags else ""
    if not word.startswith("-") and last in task.flags and task.flags[last].kind is list:
        return f" For several, repeat {last}."
    begun = [flag for flag in task.flags if word.startswith("-") and flag.startswith(f"--{word.lstrip('-')}")]
    return f" Did you mean {begun[0]}?" if len(begun) == 1 else did_you_mean(word.partition("=")[0], task.flags)


def _with_value(argument: Argument, rest: list[str]) -> str:
    """Take a flag and its value. An unset variable in CI must not turn `--sign-key $KEY` into no signature."""
    flag, equals, value = rest.pop(0).partition("=")
    if not equals and rest and not rest[0].startswith("--"):
        value = rest.pop(0)
    if not value:
        raise ParseError(f"error: {flag} needs a value. Is a variable unset?")
    if argument.kind in _NUMBERS:
        try:
            argument.kind(value)
        except ValueError:
            raise ParseError(f'error: {flag} needs {_NUMBERS[argument.kind]}, not "{value}".') from None
    return f"{flag}={value}"


def _bare(word: str) -> str:
    if "=" in word:
        raise ParseError(f"error: {word.partition('=')[0]} takes no value. Give it alone, or leave it out.")
    return word
