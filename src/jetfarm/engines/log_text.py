"""A log as people paste it, cut back into the messages that its programs printed."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from jetfarm.engines.log_language import in_english
from jetfarm.errors import UsageError

NumberedText = tuple[int, str]

_READ_AT_ONCE = 2**20
_LINES_MEASURED = 1000
_WRAP_WIDTHS = range(40, 251)
_MOST_WRAPS = 40
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_MARGIN = re.compile(r"^(?:> ?)+(?!>)|^#\d+ \d+\.\d+ ")  # of a quotation, and of `docker build`
_MARKDOWN = re.compile(r"^(\s*)(`|\*\*)(?=[^\s`*])([^`]*)\2\s*$")  # a whole line set as code, or in bold
_OTHER_SPACE = re.compile("[\u00a0\u2007\u202f]")
_STAMP = (
    r"\[\d\d/\d\d/\d{4}-\d\d:|&&&& |\d:\d\d:\d\d\.\d{9} |\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d|\([\w-]+:\d+\): G"
    r"|Traceback \(most|make(?:\[\d+\])?: "
)
_OPENING = (
    r"\[(?:TRT|TensorRT|GIE|[VIWEF]|INFO|WARNING|ERROR|gstreamer|OpenGL|cuda|video|jetfarm)\]|\[libprotobuf "
    r"|(?:ERROR|WARNING|INFO|Warning): |ERROR (?:from|-) |[\w.]{1,60}(?:Error|Exception): |Exception: "
    r"|In node -?\d|Segmentation fault|Bus error|Killed\b|Aborted|Illegal instruction|terminate called|CMake Error"
    r"|nvcc fatal|Cuda failure|\S{1,200} \(\d+\) - \w+ Error in |[\w-]{1,40}: \S{1,200}:\d+: |\S{1,200}:\d+:\d+: "
)
# An opening that follows a tag or a colon belongs to that message: "[W] [TRT] ...", "WARNING: ERROR: ...".
# So does one within a sentence: "due to an OSError: ...".
_BETWEEN_MESSAGES = re.compile(rf"(?<=\S) +(?={_STAMP})|(?<=[^\]:\s])(?<!INTERNAL)(?<! an)(?<! a) +(?={_OPENING})")
_STAMPED = re.compile(_STAMP)
_CMAKE_HEADING = re.compile(r"\W*CMake (?:Error|Warning|Deprecation Warning)")
_AFTER_CMAKE = re.compile(rf"\s*(?:-- |Call Stack|CMake (?:Error|Warning)|{_STAMP}|{_OPENING})")
_MOST_CMAKE_LINES = 20


def read_lines(path: Path) -> Iterator[NumberedText]:
    with path.open(encoding="utf-8-sig", errors="replace") as log:
        number = 1
        while line := log.readline(_READ_AT_ONCE):
            if number == 1 and "\0" in line:
                raise UsageError(f"{path}: this is not a log in UTF-8.", "Give the text that TensorRT printed.")
            plain = _OTHER_SPACE.sub(" ", _COLOUR.sub("", line.rstrip("\n")))
            yield number, in_english(_MARKDOWN.sub(r"\1\3", _MARGIN.sub("", plain)))
            number += line.endswith("\n")


def split_messages(line: str) -> list[str]:
    """Undoes a paste that lost its line breaks."""
    return _BETWEEN_MESSAGES.split(line)


def join_cmake_messages(lines: Iterable[NumberedText]) -> Iterator[NumberedText]:
    """CMake says whether a message is an error only in its heading, and wraps the text below that."""
    block: list[NumberedText] = []
    for number, text in chain(lines, [(0, "")]):
        if block and not (number and _continues_cmake([line for _, line in block], text)):
            yield block[0][0], " ".join(word for _, line in block for word in line.split())
            block = []
        if block or _CMAKE_HEADING.match(text):
            block.append((number, text))
        elif number:
            yield number, text


def _continues_cmake(block: list[str], text: str) -> bool:
    if len(block) == _MOST_CMAKE_LINES or _AFTER_CMAKE.match(text):
        return False
    is_open = "CMake Error" in block[0] or block[0].rstrip().endswith(":")
    unindented = is_open and not any(line.startswith(" ") for line in block[1:])  # as a web page shows it
    return unindented or not text[:1].strip()


def unwrap(lines: Iterable[NumberedText], known_in: Callable[[str], set[str]]) -> Iterator[NumberedText]:
    """Undoes the line breaks of a terminal or a mail program. `known_in` names the known messages in a text.

    A full line may also have just ended there, so the reading in which most messages are known is taken.
    """
    lines = iter(lines)
    first = list(islice(lines, _LINES_MEASURED))
    width = max((len(text) for _, text in first), default=0)
    if width not in _WRAP_WIDTHS:
        yield from chain(first, lines)
        return
    for run in _runs_of_full_lines(chain(first, lines), width):
        if len(run) == 1:
            yield from run
            continue
        number, texts = run[0][0], [text for _, text in run]
        joined = [[(number, " ".join(map(str.strip, texts)))], [(number, "".join(texts))]]
        # Any log has one full line, its longest. Several of just that length come from a terminal, which breaks words.
        by_terminal = {len(text) for text in texts[:-1]} == {width} and len(set(texts[:-1])) > 1
        readings = [joined[1], run, joined[0]] if by_terminal else [run, *joined]
        yield from max(readings, key=lambda reading: len({name for _, text in reading for name in known_in(text)}))


def _runs_of_full_lines(lines: Iterable[NumberedText], width: int) -> Iterator[list[NumberedText]]:
    run: list[NumberedText] = []
    for number, text in lines:
        if run and not (len(run) < _MOST_WRAPS and _continues(run[-1][1], text, width)):
            yield run
            run = []
        run.append((number, text))
    if run:
        yield run


def _continues(line: str, following: str, width: int) -> bool:
    if not line.strip() or not following.strip() or _STAMPED.match(following):
        return False
    return len(line) <= width < len(line) + 1 + len(following.split()[0])
