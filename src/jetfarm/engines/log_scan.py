"""One pass over a log: which known messages it holds, and how each run in it ended."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from jetfarm.engines.known_errors import KnownMessage
from jetfarm.engines.log_text import NumberedText, join_cmake_messages, split_messages, unwrap

_WINDOW, _WINDOW_STEP = 2000, 1500  # a longer message is searched in overlapping parts, which bounds the time
_CHATTER = re.compile(r"\[V\] |\[TensorRT\] VERBOSE: |\[I\] \[TRT\] |\[TRT\] \[I\] |\[TensorRT\] INFO: ")
_WARNING = re.compile(
    r"\[W\] |\bWARNING(?:: (?!erroneous)|\] | \*\*| \u26a0)| WARN  (?!.*> error: )|\[W:onnxruntime(?!.*ERROR\])"
    r"|\wWarning: (?!Cannot load)"
)
_ERROR = re.compile(
    r"\[[EF]\] |\bERROR\b[:\] ]|\b[Ee]rror ?: (?!-?\d*\.\d|0\b)|\[error\]|\bError Code \d+: |\[E:onnxruntime"
    r"|\b[A-Z]\w*Error: |^[\w.]*(?:Error|Exception|Interrupt)(?::|$)|\[ONNXRuntimeError\]|\d: [EF] tensorflow/"
    r"|Assertion (?:`|(?:.* )?failed)|what\(\): +(?! |std::exc)|(?i:cud(?:a|nn) (?:failure|error))|\) - \w+ Error in "
    r"|Parameter check failed|nvcc fatal|: \*\*\* .*Stop\.|^\[cuda\] .*\(error \d+\)|^\[TRT\] +\d+: |^fatal: |^E: "
    r"|: (?:command not found|Permission denied)$|\bFATAL\b|^(?:An e|E)rror\b|[Aa]rguments not right!"
)
# Words that any program uses of a failure. Healthy runs print them too, so they count only near the log's end.
_TROUBLE = re.compile(
    r"(?<![\w/.-])(?<!\b0 )(?<!no )(?:fail(?:ed|ure)?|error|abort(?:ed|ing)|can ?not|can't|could(?: not|n't)|unable to"
    r"|not (?:found|supported|valid|installed|recognized)|no such|denied|refused|invalid|unsupported|timed out|exceeds"
    r"|mismatch|wrong|incompatible|does not exist|(?:do(?:es)? not|don't|doesn't) match)"
    r"(?![\w/-]|\.\w|s?[:=]? +-?(?:0\b|\d*\.\d))",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"(?i:\bwarn(?:ing)?\b|\bnote\b|\binfo\b ?[]:])|\b(?:INFO|Info)\b|\[[IV]\]|^-- |^\d* *\| |[;{]$")
_SUCCEEDED = re.compile(r"(?i:\bsuc+ess)|&&&& PASSED|Build files have been written|\[100%\] Built target")
_LAST_LINES = 12
_WORDS = re.compile(r"(?<![^\s(])[A-Za-z]?[a-z]+,? [a-z]+\b|[=<>]=")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception): ")
# DeepStream tries an old engine first. Once it has a model running, it has got over all that came before.
_RECOVERED = re.compile(r"Load new model:.* suc+essfully")
_BLAMED = ("cause", "symptom")
_VERDICT = re.compile(r"&&&& (RUNNING|PASSED|FAILED) (?:TensorRT\.\w+)? ?(?:\[TensorRT v(\d+)\])?[^#]*(?:# (.*))?")
_VERSION = re.compile(r"TensorRT (?:version:? )?(\d+\.\d+)\.\d")
_NODE = re.compile(r"[Ww]hile parsing node number (\d+) \[(\w+)")
_IMPORTER = re.compile(r"(?:In function |In node -?\d+ \()import(?!Model|Input|Fallback)(\w+)|and operator: (\w+)")
_SM = re.compile(r"Compute Capability: (\d+)\.(\d)")


@dataclass(frozen=True)
class Hit:
    line: int
    text: str
    message: KnownMessage | None = None  # None for an error that is not known
    groups: dict[str, str] = field(default_factory=dict)

    @property
    def is_warning(self) -> bool:
        counts = _EXCEPTION.match(self.text) or (self.message and self.message.even_as_warning)
        return bool(_WARNING.search(self.text)) and not counts

    @property
    def is_heading(self) -> bool:
        """It only announces what follows, as a logger's prefix or a traceback's first line."""
        return self.message.heading if self.message else not _WORDS.search(self.text)


@dataclass
class Scan:
    hits: dict[str, Hit] = field(default_factory=dict)  # the first of each message, in the log's order
    error: Hit | None = None  # the first that is not known, or known only in general
    survived: Hit | None = None  # the same, in a run that passed
    unfinished: Hit | None = None  # the last line, if a trtexec began and gave no verdict
    troubles: deque[Hit] = field(default_factory=lambda: deque(maxlen=_LAST_LINES))  # unknown, since the last success
    last: Hit | None = None
    command: str = ""
    tensorrt: str = ""
    sm: int | None = None
    node: str = ""  # the one that the ONNX parser last named

    def note_error(self, hit: Hit) -> None:
        if not self.error or (self.error.is_heading and not hit.is_heading):
            self.error = hit

    @property
    def closing_trouble(self) -> Hit | None:
        return next((hit for hit in self.troubles if self.last and self.last.line - hit.line < _LAST_LINES), None)


def scan(lines: Iterable[NumberedText], messages: Sequence[KnownMessage], pasted: bool) -> Scan:
    """A log that is not `pasted` has its line breaks where its program put them."""
    found, running = Scan(), False
    context = [message for message in messages if message.kind == "context"]
    telling = [message for message in messages if message.kind != "context"]
    if pasted:
        lines = unwrap(lines, lambda text: {each.id for each in messages if each.match.search(text)})
    for number, text, is_whole_line in _texts(join_cmake_messages(lines), pasted):
        found.last = Hit(number, text)
        for message in context:
            if message.id not in found.hits and message.match.search(text[:_WINDOW]):
                found.hits[message.id] = Hit(number, text, message)
        if is_whole_line and _CHATTER.search(text):  # most of a verbose log, and never a failure
            continue
        if _SUCCEEDED.search(text[:_WINDOW]):
            found.troubles.clear()
            _forget(found, lambda message: message.transient)
        if verdict := _VERDICT.search(text):
            if running and verdict[1] == "RUNNING":
                found.unfinished = found.unfinished or Hit(number, text)
            running = verdict[1] == "RUNNING"
            _note_verdict(found, verdict)
            text = text[: verdict.start(3)] if verdict[3] else text  # a file's name is no message
        _note_board(found, text)
        _note_node(found, text)
        if _RECOVERED.search(text[:_WINDOW]):
            _forget(found, lambda message: message.kind in _BLAMED)
            found.error = None
        for start in range(0, max(len(text) - _WINDOW + _WINDOW_STEP, 1), _WINDOW_STEP):
            _note_messages(found, Hit(number, text[start : start + _WINDOW]), telling)
    if running:
        found.unfinished = found.unfinished or found.last
    return found


def _texts(lines: Iterable[NumberedText], pasted: bool) -> Iterator[tuple[int, str, bool]]:
    """Only a whole line is surely one message: a part may end in another, whose opening is not known."""
    for number, line in lines:
        parts = split_messages(line) if pasted else [line]
        yield from ((number, part.strip(), len(parts) == 1) for part in parts if part.strip())


def _note_verdict(found: Scan, verdict: re.Match[str]) -> None:
    if verdict[2]:  # 8201 is 8.2.1, and 100300 is 10.3.0
        major, rest = divmod(int(verdict[2][:6]), 10_000 if len(verdict[2]) > 4 else 1000)
        found.tensorrt = f"{major}.{rest // 100}"
    blamed = any(hit.message and hit.message.kind in _BLAMED for hit in found.hits.values())
    if verdict[3] and not (found.command and (blamed or found.error)):
        found.command = verdict[3]
    if verdict[1] == "PASSED" and "engine-failed" not in found.hits:
        found.survived, found.error = found.survived or found.error, None
        _forget(found, lambda message: message.survivable)


def _forget(found: Scan, overcome: Callable[[KnownMessage], bool]) -> None:
    found.hits = {key: hit for key, hit in found.hits.items() if not (hit.message and overcome(hit.message))}


def _note_board(found: Scan, text: str) -> None:
    if not found.tensorrt and (version := _VERSION.search(text)):
        found.tensorrt = version[1]
    if sm := _SM.search(text):
        found.sm = int((sm[1] + sm[2])[:4])


def _note_node(found: Scan, text: str) -> None:
    if node := _NODE.search(text):
        found.node = f"node {node[1]} ({node[2]})"
    elif not found.node and (importer := _IMPORTER.search(text)):
        found.node = f"the {importer[1] or importer[2]} node"


def _note_messages(found: Scan, hit: Hit, messages: Sequence[KnownMessage], after_noise: bool = False) -> None:
    known = is_symptom = False
    for message in messages:
        if not (match := message.match.search(hit.text)):
            continue
        known = True
        is_symptom = is_symptom or message.kind == "symptom"
        matched = replace(hit, message=message, groups={"node": found.node or "a node"} | message.subjects(match))
        earlier = found.hits.get(message.id)
        if message.kind == "general":
            if not (matched.is_warning or is_symptom):
                found.note_error(matched)
        elif not earlier or (earlier.is_warning and not matched.is_warning):
            found.hits.pop(message.id, None)
            found.hits[message.id] = matched
        if message.kind in ("harmless", "note"):
            if 0 < match.end() < len(hit.text):  # in a pasted log, another message may follow
                _note_messages(found, replace(hit, text=hit.text[match.end() :].strip()), messages, after_noise=True)
            return
    if known or hit.is_warning:
        return
    if _ERROR.search(hit.text):
        found.note_error(hit)
    elif _TROUBLE.search(hit.text) and not (after_noise or _ASIDE.search(hit.text)):
        found.troubles.append(hit)
