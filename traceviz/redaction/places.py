"""Finds random values that nothing names as a secret, in the places where programs take one.

Those are a call's arguments, a URL, a variable, a header and a short flag. The value must look
plainly random, and what it is given to must not say that it is an id, a hash or data.
"""

import re
import string
from collections.abc import Iterator

from traceviz.redaction.candidates import is_unmistakable, look_of
from traceviz.redaction.cues import cue_of, names_other_thing, words_of
from traceviz.redaction.heuristics import JUDGED_BYTES, looks_random
from traceviz.redaction.plain_text import find_unescaped, find_unprefixed
from traceviz.redaction.rule import Hit, Rule, compiled, pattern_rule

_REACH = 300
_WORD = r"[\w+.-]{20,}"
# Arguments can be on lines of their own, after a file's name, a number or a diff's mark.
_GAP = r"(?:\s|\\+[nrt]|(?:[\w./\\-]+[:-])?\d+(?:[\t:-]|\\+t|\xe2\x86\x92)|[+-])*"
# A scheme may lead the value, as in `"Bot …"`.
_BEFORE_ARGUMENT = rf"""(?:[(,]|\.new ){_GAP}[@bru]?\\*["'`](?:[A-Z][a-z]+ )?"""
# What opens a value, and the value. They have no groups, which make RE2 far slower.
_IN_CODE = (
    rf"""(?:["' ]s\\*/[<{{$]*[\w-]+[>}}\\]*/|=(?: ?[\\"']+)?|[A-Z]{{3}} = """
    rf"""|\b[Xx]-[\w-]+[\\"']*: [\\"']*){_WORD}"""
    rf"|{_BEFORE_ARGUMENT}[\w+/.-]{{20,}}=?=?"
)
_IN_PATH = r"/[\w-]{20,}"
_WORD_BYTES = (string.ascii_letters + string.digits + "_+.-").encode()
_LONG_HEX_KEY = re.compile(rb"[0-9a-f]{64}")
_BRACKET = re.compile(rb"[()\[\]{}]")
_CALLEE = re.compile(rb"(?:(\w+)(?:<[\w, ]*>|!)?|require\([^()]*\))\Z")
_OPENS_ARGUMENT = re.compile(rb"""[(,]\s*[@bru]?["'`](?:[A-Z][a-z]+ )?\Z""")
_ENDS_ARGUMENT = re.compile(rb"""["'`]\s*[,).]""")
_TAKES_DATA = re.compile(
    r"(?:^|_)(?:get|find|fetch|load|read|open|lookup|retrieve|delete|remove|update|by|doc|document"
    r"|collection|child|assert\w*|expect|equals?|eq|be|contains?|includes|match|check|test|it"
    r"|\w*decode|\w*encode|\w*hex\w*|parse|base|atob|print\w*|log|write\w*|append|push|join|split"
    r"|replace|\w*with|len|public|pubkey|address|hash|digest|sha|md|uuid|guid|id|param)(?:_|$)"
)
_URL = re.compile(rb"""://[^\s"'`<>]*\Z""")
_PARAMETER = re.compile(rb"[?&;]([\w.-]+)=\Z")
_SECRET_PATH = re.compile(
    rb"(?i)/v\d+/\Z|/(?:\w*hooks?|ping|(?:password[_-])?reset(?:[_-]password)?|invit\w+|verify"
    rb"|confirm|magic[\w-]*|tokens?|keys?)/(?:[\w-]+/){0,2}\Z"
)
_VARIABLE = re.compile(rb"""(?<![\w-])(?:([A-Z][A-Z0-9_]{2,}) ?= ?|([Xx]-[\w-]+)["']?: )["'`]?\Z""")
# As in `sed s/YOUR_API_KEY/…/`.
_REPLACED = re.compile(rb"\bs/[<{$]*([\w-]+)[>}]*/\Z")
_HOLDS_DATA = re.compile(
    r"(?:^|_)(?:q|v|si|pp|state|after|before|page|trace|request|debug|challenge|utm|gclid|fbclid"
    r"|pattern|alphabet|chars|data|image|expected|address|sheet|folder)(?:_|$)"
)


def _rule(keywords: tuple[str, ...], pattern: str) -> Rule:
    def random_values(data: bytes) -> Iterator[tuple[int, int]]:
        for match in compiled(pattern).finditer(data):
            text = data[match.start() : (end := match.end())]
            # A slash is a part of the value only in an argument.
            alphabet = _WORD_BYTES + b"/=" if text[0] in b"(,." else _WORD_BYTES
            value = text[len(text.rstrip(alphabet)) :]
            if len(value) <= JUDGED_BYTES and _could_be_key(value):
                yield end - len(value), end

    def find_in_plain_text(data: bytes) -> list[Hit]:
        return [hit for span in random_values(data) if (hit := _judged(data, *span))]

    def find(data: bytes) -> Iterator[Hit]:
        # Few texts have such a value, so only those are unescaped.
        if any(random_values(data)):
            yield from find_unescaped(data, lambda it: find_unprefixed(it, find_in_plain_text))

    return Rule(keywords, find)


def _could_be_key(value: bytes) -> bool:
    return is_unmistakable(value) or bool(_LONG_HEX_KEY.fullmatch(value) and look_of(value))


def _judged(data: bytes, start: int, end: int) -> Hit | None:
    before, value = data[max(0, start - _REACH) : start], data[start:end]
    after = data[end : end + 40]
    if url := _URL.search(before):
        return Hit("url-token", start, end) if _is_secret_in_url(url[0], value, after) else None
    is_secret = _is_argument(before, after) or _is_setting(before, value)
    return Hit("secret", start, end) if is_secret else None


def _is_secret_in_url(before: bytes, value: bytes, after: bytes) -> bool:
    if parameter := _PARAMETER.search(before):
        return not _names_data(parameter[1])
    is_id = value.islower() and after.startswith(b"/")
    return bool(_SECRET_PATH.search(before)) and not is_id


def _is_setting(before: bytes, value: bytes) -> bool:
    if replaced := _REPLACED.search(before):
        return cue_of(replaced[1]) is not None
    variable = _VARIABLE.search(before)
    return bool(variable and is_unmistakable(value) and not _names_data(variable[1] or variable[2]))


def _names_data(name: bytes) -> bool:
    return names_other_thing(name) or bool(_HOLDS_DATA.search(words_of(name)))


def _is_argument(before: bytes, after: bytes) -> bool:
    """Tell whether the value is a whole argument, of a call that may take a secret."""
    if before.endswith((b".new '", b'.new "')):  # Ruby needs no brackets.
        return True
    is_whole = _ENDS_ARGUMENT.match(after) and _OPENS_ARGUMENT.search(before)
    if not is_whole or (callee := _callee(before)) is None:
        return False
    return not (names_other_thing(callee) or _TAKES_DATA.search(words_of(callee)))


def _callee(before: bytes) -> bytes | None:
    """Return the name of the call that is open at the end of the text, if one is."""
    depth = 0
    for bracket in reversed(list(_BRACKET.finditer(before))):
        depth += 1 if bracket[0] in b")]}" else -1
        if depth < 0:
            name = _CALLEE.search(before[: bracket.start()][-80:]) if bracket[0] == b"(" else None
            return name and (name[1] or b"require")
    return None


def _is_password_after_flag(value: bytes) -> bool:
    is_mixed = value.isalnum() and not (value.islower() or value.isupper())
    return looks_random(value) if is_mixed else is_unmistakable(value)


PLACE_RULES = (
    _rule(("(", ".new", "=", "x-", "seds/", "sed-"), _IN_CODE),
    _rule(("://",), _IN_PATH),
    pattern_rule(
        "secret",
        "--from-literal",
        r"""--from-literal[ =][\\"']*[\w.-]+=[\\"']*([^\s"'`\\]+)""",
        is_unmistakable,
    ),
    # The short flags with which many programs take a password.
    pattern_rule(
        "password",
        "-p -w -n -u netuser",
        r"""\s(?:-[pPwN] ?|-U \w+%|user \w+ )\\*["']?([A-Za-z0-9][\w-]{15,})(?:[\s"'\\]|$)""",
        _is_password_after_flag,
    ),
)
