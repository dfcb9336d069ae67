"""Judges values by what is around them, in any language. Only a thorough `Redactor` does this.

One quick search finds the cues. Each word near one that looks generated is then judged once, by
the names in its statement. A literal that looks like nothing special must be given to the name.
"""

import re
from collections.abc import Iterator

from traceviz.redaction import cues, proximity
from traceviz.redaction.candidates import Look, candidates_in, is_unmistakable
from traceviz.redaction.cues import Cue, Strength, cue_of, names_other_thing, words_of
from traceviz.redaction.http import CONNECTION_RULES, HTTP_RULES
from traceviz.redaction.names import LONGEST_NAME, SecretName, is_secret_literal, secret_name
from traceviz.redaction.places import PLACE_RULES
from traceviz.redaction.plain_text import find_unescaped, find_unprefixed
from traceviz.redaction.rule import Hit, Rule
from traceviz.redaction.tables import LONGEST_HEADING, column_values, manifest_values

# How far a value may stand after its cue, and before it.
_REACH, _REACH_BACK = 240, 160
# More than is ever read before a cue, even with a prefix on each line.
_LEAD = 1500
_MOST_NAMES_BETWEEN = 8
_MOST_LINES = 5

_NAME = re.compile(rb"[A-Za-z_][\w-]*")
_PLACEHOLDER = re.compile(rb"\[REDACTED:[a-z0-9-]+\]")
_LABEL = re.compile(
    rb"""(?<![\w-])(?:([\w-]++)["'\]*]{0,3} ?(?:=>|:=|[:=])|(--[\w-]++) )[ \t]*+["'`]?-?\Z"""
)
# Names that say nothing of their own, so that the one before them counts.
_NEUTRAL = re.compile(
    r"(?:.*_)?(?:value|val|default|body|data|string|str|text|plaintext|content|literal|bytes|char"
    r"|current|new|old|is|once|output|result)|[a-z]?"
)
# What may stand between a name and its value in an assignment or a call: a type and wrappers.
_TYPE = (
    rb"""(?:["'\]]{1,2}|\[\d*\])?"""
    rb"(?: ?: ?[\w&'<>\[\]?|. ]{1,40}?| (?:As )?(?:[Ss]tring|text|\[\]byte))?"
)
_ASSIGNS = rb"[ \t]*(?::=|=>|<-|\?=|[=:])\s{0,40}(?:\(\s{0,40})?"
_GIVEN = re.compile(
    rb"""(?:%b%b|["']?, ?|\s*)(?:(?:new )?[\w.:\[\]]{0,40}[({\[]\s*){0,3}[@\w]?["'`]{0,3}"""
    % (_TYPE, _ASSIGNS)
)
_STRING = rb"""[@bru]?(?:"{3}|'{3}|["'`])(?<![`])([^"'`\n]{3,200})["'](?! ?[+%.:]\W)"""
_WRAPPER = rb"(?:(?:Some|Secret\w*(?:::new)?|String::from|new String|\[\]byte|Buffer\.from)\()?"
_ASSIGNED = re.compile(
    rb"%b[ \t]*(?::=|<-|=)\s{0,40}(?:\(\s{0,40})?%b%b" % (_TYPE, _WRAPPER, _STRING)
)
_ARGUMENT = re.compile(rb"\(\s{0,40}%b\s{0,40}\)" % _STRING)
_DEFINED = re.compile(rb" +%b" % _STRING)
_VARIABLE = re.compile(rb"""=([^\s"'`=(<{\[][^\s"'`;]{3,})""")
_PHRASE = re.compile(rb"=(\w[\w!@%*]{0,40}(?: \w[\w!@%*]{0,40}){1,8})(?=\r?\n|\Z)")
_NEXT_VARIABLE = re.compile(rb"\r?\n[A-Z_]{2,80}=")
_LAST_VARIABLE = re.compile(rb"(?m)^[A-Z_]{2,80}=.*\n\Z")
_AFTER_USER = re.compile(
    rb"""(?: ?[=:] ?)?[(\[]\s{0,40}(?:["'][^"'\n]{0,80}["']|[\w.]{0,40}(?i:user|name|mail))"""
    rb",\s{0,40}%b\s{0,40}[)\]]" % _STRING
)
# The code between two strings, or the dotted name of a setting.
_NO_LITERAL = re.compile(rb"[ ),;].*|[a-z_]+(?:\.[a-z_]+)+")
_TAKES_LOGIN = re.compile(r"(?:.*_)?(?:auth|login|authenticate|credentials?)")
# A value can also come first: piped to a login, or explained by a comment or by the sentence.
_NAMED_AFTER = re.compile(
    rb"""["'`]?(?: ?\| ?(?!grep|rg|sed|awk|jq)(?=[a-z]+ |chpasswd)|[,;]? +(?:#|//) """
    rb"""|,\s{0,40}["']?(?i:name|key)["']?: ?["'](?=[\w./-]+["'])"""
    rb"| (?:as|is) (?:the|your|my|an?|our) )([^\n|;.,]{1,80})"
)
_GOES_ON = re.compile(rb"(?:[=(\[{:\\]|\bis|<-|</key>|</name>)\Z")
_ITEM = re.compile(rb"""(?:- )?(?:["'][^"']*["'],?|[\w.]+,|(?<=- )\S+)""")
_ABOUT = re.compile(rb"""(?i)["']?(?:type|description|sensitive|version|\w*id)["']? *[:=]""")
_NAMES_ENTRY = re.compile(rb"""(?i)\b(?:name|key)\b|\{\Z""")
_NAME_LINE = re.compile(rb"""(?i)[ \t]*(?:\w+:)?(?:name|key) ?[:=]""")
_OWN_VALUE = re.compile(rb"""["']? ?[=:] ?["']?[\w$\[]""")
# Base64 spells a short cue now and then.
_ENCODED = re.compile(rb"(?=[A-Za-z+/]*\d)[A-Za-z0-9+/]{40}")
_ENDING_PHRASE = re.compile(rb"""\b(?:[A-Za-z]{1,15} ){1,5}[a-z]{1,15}: ["'`]?\Z""")
_SENTENCE_END = re.compile(rb"[a-z)][.;] |&&")
_PASSWORD = SecretName("password", True, 6)


def named_value(text: str, name: str) -> list[Hit]:
    """Return all of a JSON string as a hit, if it looks generated and its key holds a cue."""
    cue = cue_of(name[-LONGEST_NAME:].encode(errors="ignore")) if name[:1] != "(" else None
    if cue is None or cue.strength is Strength.CALL or not text.isascii():
        return []
    data = text.encode()
    needed = Look.DOUBTFUL if cue.strength is Strength.CLEAR else Look.RANDOM
    found = next(candidates_in(data, 0, 1 + _REACH), (Look.ORDINARY, 0, 0))
    is_secret = found[0] >= needed and found[1:] == (0, len(data))
    return [Hit(cue.kind, 0, len(text))] if is_secret else []


def _find(data: bytes) -> Iterator[Hit]:
    yield from find_unescaped(data, _find_in_unescaped)


def _find_in_unescaped(data: bytes) -> list[Hit]:
    # Most text with a keyword has no cue, and taking off its prefixes would cost more than asking.
    if (first := next(cues.cues_in(data), None)) is None:
        return []
    # Only a manifest's values can stand long before the first cue.
    start = 0 if b"kind" in data else data.rfind(b"\n", 0, max(0, first[1] - _LEAD)) + 1
    hits = find_unprefixed(data[start:], _find_in_plain_text)
    return [Hit(kind, start + at, start + end) for kind, at, end in hits]


def _find_in_plain_text(data: bytes) -> Iterator[Hit]:
    found = list(cues.cues_in(data))
    yield from proximity.find_near(data, found)
    yield from manifest_values(data)
    judged = table_end = literal_end = 0
    for cue, start, end in found:
        if start >= literal_end and (hit := _literal_given(cue, data, start, end)):
            literal_end = hit.end
            yield hit
        line_start = data.rfind(b"\n", max(0, start - LONGEST_HEADING), start) + 1
        if start >= table_end and (line_start or start < LONGEST_HEADING):
            line_end = data.find(b"\n", end, end + LONGEST_HEADING)
            hits, table_end = (
                column_values(data, line_start, line_end) if line_end > 0 else ([], end)
            )
            yield from hits
        if _NAME_LINE.match(data, line_start, start):
            line_start = data.rfind(b"\n", max(0, start - _REACH_BACK), max(0, line_start - 1)) + 1
        first = max(judged, line_start, start - _REACH_BACK)
        # A word that the reach cuts is read whole, so the next part starts after a space.
        judged = max(judged, data.rfind(b" ", end, end + _REACH), end)
        for look, at, stop in candidates_in(data, first, end + _REACH):
            judged = max(judged, stop)
            near = _cue_before(data, at, look) or _cue_after(data, stop, look)
            if near := near or _cue_around(data, at, stop):
                yield Hit(near.kind, *_whole_literal(data, at, stop))


def _literal_given(cue: Cue, data: bytes, start: int, end: int) -> Hit | None:
    """Find the literal that an assignment, a setter or a login gives to the name."""
    match: re.Match[bytes] | None
    written = data[start:end]
    words = words_of(written)
    if written.isupper() and cue.kind == "password" and (phrase := _phrase(data, start, end)):
        name, match = _PASSWORD, phrase
    elif _TAKES_LOGIN.fullmatch(words):
        name, match = _PASSWORD, _AFTER_USER.match(data, end)
    elif cue.strength is Strength.CLEAR and (meaning := _meaning(written, words)):
        name, match = meaning, _ASSIGNED.match(data, end)
        if words.startswith(("set_", "with_")) or data.endswith(b".password", 0, end):
            match = match or _ARGUMENT.match(data, end)
        elif data.endswith(b"#define ", 0, start):
            match = _DEFINED.match(data, end)
        elif written.isupper() and secret_name(written.decode()) is None:
            match = match or _VARIABLE.match(data, end)
    else:
        return None
    if match and not _NO_LITERAL.fullmatch(match[1]) and is_secret_literal(name, match[1]):
        return Hit(name.kind, *match.span(1))
    return None


def _phrase(data: bytes, start: int, end: int) -> re.Match[bytes] | None:
    """Match an unquoted password of several words, on a line among other variables."""
    name = secret_name(data[start:end].decode())
    if not (name and name.certain) or data[start - 1 : start] not in (b"", b"\n"):
        return None
    match = _PHRASE.match(data, end)
    if match and (
        _NEXT_VARIABLE.match(data, match.end())
        or _LAST_VARIABLE.search(data[max(0, start - _REACH) : start])
    ):
        return match
    return None


def _meaning(written: bytes, words: str) -> SecretName | None:
    if words.endswith(("_pw", "_psk", "_passcode")):
        return _PASSWORD
    return secret_name(written.decode())


def _cue_before(data: bytes, start: int, look: Look) -> Cue | None:
    """Return the cue in the statement that leads up to a value, unless a nearer name claims it."""
    lines = _PLACEHOLDER.sub(b"", data[max(0, start - 2 * _REACH) : start]).split(b"\n")
    label = _LABEL.search(lines[-1][-100:])
    if label and label[0].endswith(b":") and lines[-1].endswith(b"=" + label[0]):
        label = None  # A user's name, as in `AUTH=bob:…`
    name = label[label.lastindex or 0] if label else b""
    cue = cue_of(name)
    if cue and cue.strength is Strength.CLEAR:
        return cue
    if not cue and names_other_thing(name):
        return None
    if not cue and not _NEUTRAL.fullmatch(words_of(name)):
        return _cue_of_parent(lines) if look is Look.RANDOM else None
    statement = _statement(lines, is_labelled=bool(name))
    names = list(_NAME.finditer(statement))[-_MOST_NAMES_BETWEEN - 1 :]
    last = names[-1] if names and not label else None
    if last and names_other_thing(last[0]) and not statement[last.end() :].strip(b" `'\"(/@#"):
        return None  # As in `commit 3f78…`
    for match in reversed(names):
        cue = cue_of(match[0])
        if cue and _reaches(cue, match[0], statement[match.end() :], look):
            return cue
    return None


def _reaches(cue: Cue, name: bytes, between: bytes, look: Look) -> bool:
    """Tell whether a cue is strong and near enough for a value of this look."""
    is_random = look is Look.RANDOM
    if cue.strength is Strength.CALL:
        is_open = between.startswith(b"(") and between.count(b"(") > between.count(b")")
        return is_random and is_open and between.endswith((b'"', b"'"))
    if _GIVEN.fullmatch(between):
        if cue.strength is Strength.CLEAR:
            return is_random or bool(between.strip()) or not name.isalpha() or len(name) > 8
        return is_random or (bool(between.strip()) and words_of(name) not in ("key", "keys"))
    if re.search(
        rb"[a-z)][.;] |&&| \|\| (?![\"'])", between
    ):  # Another sentence, or another command.
        return False
    if is_random:
        return cue.strength is Strength.CLEAR or len(between.split()) <= 4
    is_entry = re.search(rb"""(?i)(?:value|default|string)["']?\s*[:=>]\s*["']?\Z""", between)
    is_login = _TAKES_LOGIN.fullmatch(words_of(name)) and re.fullmatch(rb"=?\([^()]*[\"']", between)
    return bool(is_login or (is_entry and cue.strength is Strength.CLEAR))


def _statement(lines: list[bytes], *, is_labelled: bool) -> bytes:
    """Return the value's line, and the lines before it if it continues them."""
    own = lines[-1]
    first = _NAME.search(own)
    is_entry = is_labelled and first is not None and bool(_NEUTRAL.fullmatch(words_of(first[0])))
    passed = b""
    for line in [each.strip() for each in lines[-2 : -_MOST_LINES - 2 : -1]]:
        if is_entry and _NAMES_ENTRY.search(line):
            return line + b" " + own.lstrip()
        if _GOES_ON.search(line):
            is_bare = len(_NAME.findall(own)) <= 2 and not (is_labelled and not is_entry)
            return line + passed + b" " + own.lstrip() if is_bare else own
        if line and not (_ABOUT.match(line) if is_entry else _ITEM.fullmatch(line)):
            break
        passed = b" ," if line.endswith(b",") else passed
    return own


def _cue_of_parent(lines: list[bytes]) -> Cue | None:
    """Return the cue of the block that a line is in, as with `api_keys:` above `billing: …`."""
    depth = len(lines[-1]) - len(lines[-1].lstrip())
    for line in reversed(lines[:-1]):
        if len(line) - len(line.lstrip()) < depth:
            parent = re.fullmatch(rb"""\s*(?:\w+ )?["']?([\w-]+)["']? ?[:=]? ?[{\[]?\s*""", line)
            cue = cue_of(parent[1]) if parent else None
            return cue if cue and cue.strength > Strength.CALL else None
    return None


def _cue_after(data: bytes, end: int, look: Look) -> Cue | None:
    if look is Look.RANDOM and (match := _NAMED_AFTER.match(data, end)):
        for name in _NAME.findall(match[1])[:_MOST_NAMES_BETWEEN]:
            if (cue := cue_of(name)) and cue.strength > Strength.CALL:
                return cue
    return None


def _cue_around(data: bytes, start: int, end: int) -> Cue | None:
    """Return a clear cue that has no value of its own, near an unmistakable value with no name.

    No syntax need link them: it may come later in the line, or in a prompt or heading above.
    """
    if not is_unmistakable(data[start:end]):
        return None
    *above, own = data[max(0, start - 2 * _REACH) : start].split(b"\n")
    label = _LABEL.search(own[-100:])
    if label and not _NEUTRAL.fullmatch(words_of(name := label[label.lastindex or 0])):
        # The label may end a phrase, as in `Invalid API key provided: …`.
        phrase = None if names_other_thing(name) else _ENDING_PHRASE.search(own[-100:])
        return _unanswered_cue(phrase[0]) if phrase else None
    rest, _, below = data[end : end + _REACH_BACK].partition(b"\n")
    places = [_SENTENCE_END.split(rest)[0]]
    if label and _NAME_LINE.match(below):
        places.append(below.partition(b"\n")[0])
    if len(_NAME.findall(own)) <= 2 and not _NAME.search(rest):
        places += [line for line in reversed(above) if line.strip()][: 3 if label else 2]
    return next(filter(None, map(_unanswered_cue, places)), None)


def _unanswered_cue(place: bytes) -> Cue | None:
    """Return a clear cue in the text, unless the text also holds its value."""
    if not _PLACEHOLDER.search(place):
        for cue, first, last in cues.cues_in(place):
            is_by_chance = _ENCODED.search(place, max(0, first - 40), last + 40)
            if cue.strength is Strength.CLEAR and not (
                is_by_chance or _OWN_VALUE.match(place, last)
            ):
                return cue
    return None


def _whole_literal(data: bytes, start: int, end: int) -> tuple[int, int]:
    """Widen a word to the quotes around it, if only more of a password lies between."""
    head = re.search(rb"""(["'])[^\s"'=:/,]*\Z""", data[max(0, start - 40) : start])
    if head and (tail := re.match(rb"""[^\s"'/,]*(?=%b)""" % head[1], data[end : end + 40])):
        return start - len(head[0]) + 1, end + tail.end()
    return start, end


def _escaped(rules: tuple[Rule, ...], keywords: tuple[str, ...]) -> Rule:
    """Make rules also hold where JSON has escaped the marks of a URL."""

    def find(data: bytes) -> Iterator[Hit]:
        if b"\\/" in data or b"\\u00" in data:
            yield from find_unescaped(data, lambda plain: [h for r in rules for h in r.find(plain)])

    return Rule(keywords, find)


CONTEXT_RULES = (
    *CONNECTION_RULES,
    _escaped((*HTTP_RULES, *CONNECTION_RULES), ("://", "u002f", "@")),
    Rule(cues.KEYWORDS, _find),
    *PLACE_RULES,
)
