"""Finds values that stand near a secret's name with no plain assignment between them.

Syntax that gives the name a value (a default, an XML element, a YAML block) makes any literal a
secret. After mere punctuation or "is", the value must look random. The text has no
escapes or line prefixes: see `plain_text.py`.
"""

import re
from collections.abc import Iterable, Iterator

from traceviz.redaction.assignments import QUOTED, name_before
from traceviz.redaction.cues import Cue
from traceviz.redaction.heuristics import JUDGED_BYTES, looks_random, reads_as_name
from traceviz.redaction.names import NAME_ENDING, SecretName, is_secret_literal
from traceviz.redaction.rule import Hit

# Alone, these are too common in prose to count unless a link follows.
_EVERYDAY = (b"token", b"pass", b"auth")
_LINK = re.compile(rb"""["' ]{0,8}(?:[*`:=|,>]|\xef\xbc\x9a|is|was)""")

_QUOTE = rb"""["']"""
_BREAK = rb"\r?\n"
_NEW_LINE = _BREAK + rb"[ \t]{0,80}"
_WORD = rb"""[^\s"'`\\\x1b]"""
_END_TAG = rb"</[\w:.-]{0,80}(?i:%b)>" % NAME_ENDING.encode()
_LITERAL = rb"(?:%b|(%b++))" % (QUOTED, _WORD)

# What must end the text before the name, and what follows the name. The last group is the value.
_BINDINGS = (
    # - name: DB_PASSWORD, and its value on the next line
    (rb"name: [\"']?", rb"[\"']?%bvalue: +%b" % (_NEW_LINE, _LITERAL)),
    # <add key="ApiKey" value="..."/>, and {"name": "API_KEY", "value": "..."} as text
    (
        rb"""(?i:name|key)\\*["']? *[:=] *\\*["']""",
        rb"%b,?(?:%b| {0,8})(?:%b)?[Vv]alue(?:%b)? {0,8}[:=] ?(?:%b)"
        % (_QUOTE, _NEW_LINE, _QUOTE, _QUOTE, QUOTED),
    ),
    (rb"\$\{", rb":?[-=]([^\s{}\"'$]++)\}"),
    (rb"<(?:\w+:)?", rb"(?: [^<>\n]{0,200})?>(?:<!\[CDATA\[)?([^<\n]+?)(?:\]\]>)?%b" % _END_TAG),
    (
        rb"",
        rb": +[|>][+-]?%b( {1,80})(%b++(?:%b\1%b++(?![ \t]))*+)(?![ \t])"
        % (_BREAK, _WORD, _BREAK, _WORD),
    ),
    (
        rb"(?:\bENV|\bsetx|\bsetenv|\bset -[a-zA-Z]*x|\bconfig(?:ure)? set) (?:\S*:)?",
        rb" +%b" % _LITERAL,
    ),
)
# These are everyday code, unless the name is a variable's: getenv("API_KEY", "...").
_DEFAULTS = (
    (
        rb"""(?i:env\w*|environ\.\w+|ENV\.fetch|define|config)\(\\*["']""",
        rb"%b, ?(?:default ?= ?)?",
    ),
    (rb"", rb"(?:%b[\])])? (?:\|\||\?\?|\?:|or) "),
)
_NO_VARIABLE = rb"(?!%b[A-Z_]{1,80}%b)" % (_QUOTE, _QUOTE)
_VARIABLE_BINDINGS = tuple(
    (before, after % _QUOTE + _NO_VARIABLE + rb"(?:%b)" % QUOTED) for before, after in _DEFAULTS
)
_COMPILED = [
    (re.compile(opening + rb"\Z"), re.compile(rest))
    for opening, rest in _BINDINGS + _VARIABLE_BINDINGS
]

_MARKS = rb"""(?:[ \t*`"':=|\]]|\\{1,8}["']|,(?= ?\\{0,8}["'])|=>|\xef\xbc\x9a){0,12}+"""
_LOOSE = rb"""%b(?:(?<= )(?:is|was|to)\b%b)?(?:(?<=[:*])%b`?)?([^\s"'`\\\x1b<>|\x80-\xff]{8,%d}+)"""
_LOOSE %= (_MARKS, _MARKS, _NEW_LINE, JUDGED_BYTES)
_PUNCTUATION = b".,;:!?)]}*"
_WHOLE = rb"""[^\s"'`\\\x1b<>|\x80-\xff]*+"""
# A call, an index, another assignment, a path, a file, a date, or the marks of an operator.
_NO_VALUE = (
    rb"[\w.:]*[(\[].*|[\w.-]+=[^=].*|[-.,;/(){}\[\]&#].*|.*\.[a-z]{1,4}(?::\d+)*:?|\d{4}-\d\d-\d\d.*"
    rb"|[A-Za-z_]\w*(?:\.[a-z_]\w*)+"
)
# A word and a number, as people choose them.
_HUMAN_PASSWORD = rb"(?!(?i:pass|blake|ripemd|latin))[A-Za-z]{5,}[!@#_]?\d{2,}[@#$%*]*"


def find_near(data: bytes, cues: Iterable[tuple[Cue, int, int]]) -> Iterator[Hit]:
    """Yield the values that follow those cues whose last word is a secret's."""
    done = 0
    for _, start, end in cues:
        word = data[start:end].lower()
        if start < done or (word in _EVERYDAY and not _LINK.match(data, end)):
            continue
        suffix = len("-data") if word.endswith((b"-data", b"_data")) else 0
        before, written, name = name_before(data, end - suffix)
        if name is None or before.endswith(b"[REDACTED:"):
            continue
        bindings = _COMPILED if written[-3:].isupper() else _COMPILED[: len(_BINDINGS)]
        hit = _bound_value(name, bindings, before, data, end)
        if hit := hit or _loose_value(name, data, end):
            done = hit.end
            yield hit


def _bound_value(
    name: SecretName,
    bindings: list[tuple[re.Pattern[bytes], re.Pattern[bytes]]],
    before: bytes,
    data: bytes,
    start: int,
) -> Hit | None:
    for opening, rest in bindings:
        if (match := rest.match(data, start)) and opening.search(before):
            group = match.lastindex or 0
            first_line = re.split(_BREAK, match[group][:JUDGED_BYTES])[0]
            if is_secret_literal(name, first_line):
                return Hit(name.kind, *match.span(group))
    return None


def _loose_value(name: SecretName, data: bytes, name_end: int) -> Hit | None:
    match = re.compile(_LOOSE).match(data, name_end)
    if match is None or match.start(1) == name_end:
        return None
    is_quoted = data[match.start(1) - 1] in b"\"'`"
    value = match[1] if is_quoted else match[1].rstrip(_PUNCTUATION)
    if re.fullmatch(_NO_VALUE, value) or not is_secret_literal(name, value):
        return None
    if value.endswith((b"Key", b"Type", b"Types")) and reads_as_name(value):
        return None
    is_human_password = name.kind == "password" and re.fullmatch(_HUMAN_PASSWORD, value)
    if not (is_human_password or looks_random(value)):
        return None
    if len(match[1]) == JUDGED_BYTES and (whole := re.compile(_WHOLE).match(data, match.start(1))):
        value = whole[0].rstrip(_PUNCTUATION)
    return Hit(name.kind, match.start(1), match.start(1) + len(value))
