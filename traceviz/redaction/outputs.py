"""Picks the secrets out of an output that is known to hold some, such as `printenv API_KEY`'s."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Any

from traceviz.redaction.candidates import candidates_in, is_unmistakable
from traceviz.redaction.cues import names_other_thing
from traceviz.redaction.heuristics import is_stand_in, looks_generated, looks_random
from traceviz.redaction.names import secret_name
from traceviz.redaction.review import is_unexplained, unexplained_words
from traceviz.text import ESCAPE


class Reveals(IntEnum):
    """How much of an output is secret."""

    NOTHING = 0
    # The command only speaks of a secret, so the output must be short and the value unmistakable.
    PERHAPS = 1
    # Secrets among other things, so a value must look random.
    SOME = 2
    # Nothing but secrets and their labels, so a weak password counts too.
    ALL = 3


_SHORTEST, _LONGEST = 6, 8192
_JUDGED_CHARS = 256 * 1024
_SHORT_OUTPUT = 2000

_SECRET_FILE = re.compile(
    r"(?:^|/)(?:\.?pgpass(?:\.conf)?|[._]netrc|\.vault[-_](?:token|pass\w*)(?:\.txt)?|\.htpasswd"
    r"|(?:[^/]*[._-])?(?:token|secret|password|passwd|pass|passphrase|(?:api|secret|access)[_-]?key)"
    r"(?:\.txt)?|[^/]*[._-]key(?:\.txt)?|\.?secrets/(?:[^/]+/){0,3}[^/.]+(?:\.txt)?)$"
)
_SETTINGS_FILE = re.compile(
    r"(?:^|/)(?:\.(?:npmrc|yarnrc\.yml|pypirc|git-credentials|my\.cnf|s3cfg|envrc|dev\.vars)"
    r"|[^/]*\.env|\.env\.[^/]+|\.?(?:secrets?|credentials?|tokens?)(?:\.(?:json|ya?ml|toml|ini|txt))?"
    r"|\.docker/config\.json|\.kube/config|gh/hosts\.yml|auth\.json|\.?secrets/[^/]+\.(?:json|ya?ml))$"
)
_NO_SECRET_FILE = re.compile(r"^/etc/passwd$|example|sample|template|public|/bin/")

# What tools put before a file's lines: `  12\t`, `12→`, `00012| `, `12: ` and `12. `.
_LINE_NUMBER = re.compile(r"^ *\d{1,7}(?:\t|→|\| ?|[:.] )", re.MULTILINE)
_WRAPPER_TAG = re.compile(r"</?(?:content|file|output|stdout|bash-stdout|bash-stderr)>")
_MESSAGE = re.compile(
    r"(?i)(?<![^\s(\[])(?:\w*error|\w*exception|warn(?:ing)?|fatal|fail(?:ed|ure)|denied|invalid|not"
    r"|no|cannot|can't|unable|unknown|unbound|unset|missing|expired|usage|traceback|please|must"
    r"|exit(?:ed)?|empty|required|timed|refused)(?![^\s:,.)\]])"
)
_FIELD = re.compile(r"""(?:export |- )?["']?([^\s"'=]{1,200}?)["']?(?: ?= ?|: +|\s{2,}|\t)(\S.*)""")
_SETTING_NAME = re.compile(r"[A-Z_]+|[a-z_.-]+|.*[:_]\w+")
_LABELLED = re.compile(r"(?i)(?:key|token|secret|password)(?: is)?[:=]? (\S+)$")
_NAME_BEFORE = re.compile(rb"""([\w-]+)["']?(?: ?[:=] ?| )["']?\Z""")
_JSON_START = re.compile(r"^ ?(?=[{\[])", re.MULTILINE)
_PGPASS = re.compile(r"[^\s:]+:(?:\d+|\*):[^\s:]+:[^\s:]+:(.+)")
_NETRC = re.compile(r"(?:^|\s)password\s+(\"[^\"\n]+\"|\S+)\s*(?:$|\s(?:login|account|machine)\s)")
_VALUE_KEY = re.compile(r"(?i)value|data|stringData|secret_?(?:string|binary)|plaintext|computed")
_METADATA_KEY = re.compile(
    r"(?:(?:^|[_.-])(?i:id|uid|uuid|arn|at|url|uri|host|path|type|kind|sha|by)|Id|ID|At|Url|Type"
    r"|(?i:name|version|versions|stages|date|time|timestamp|created|updated|modified|duration"
    r"|region|namespace|metadata|user|login|etag|commit|hash|accessor|checksum|crc32c|model))$"
)
_NOT_A_SECRET = re.compile(
    r"[A-Za-z][a-z]{0,15}[.!:]?|[A-Z_]{1,24}|[\d.:TZ+-]{1,15}|\d{4}-\d\d-\d\d.*|v?\d+(?:\.\d+)+\S*"
    r"|(?:~|\.\.?|/[a-z]+|[A-Z]:)[/\\][\w./\\-]*|\w+://.*|arn:.*|[\w.+-]+@[\w-]+\.[a-z.]+"
    r"|[\w./-]+\.[a-z]{1,5}\d?|\(.*\)|(?i:not?|un|is)[-_ ]?(?i:set|found|defined|configured|token)"
    r"|[A-Za-z.]*(?:Error|Exception|NotFound|Denied|Forbidden)"
)


def what_file_reveals(path: str) -> Reveals:
    """Judge a file by its name."""
    path = path[-300:].replace("\\", "/").lower()
    if _NO_SECRET_FILE.search(path if path.startswith(("/etc/", "/usr/")) else path.split("/")[-1]):
        return Reveals.NOTHING
    if _SECRET_FILE.search(path):
        return Reveals.ALL
    return Reveals.SOME if _SETTINGS_FILE.search(path) else Reveals.NOTHING


def secrets_in(output: str, reveals: Reveals) -> set[str]:
    """Return an output's secrets. Error messages, labels and ordinary words are left out."""
    if reveals is Reveals.PERHAPS:
        return set(_unmistakable_in(output)) if len(output) <= _SHORT_OUTPUT else set()
    text = _LINE_NUMBER.sub("", _WRAPPER_TAG.sub("\n", ESCAPE.sub("", output[:_JUDGED_CHARS])))
    if text.startswith("#!"):
        return set()  # A script with a name such as `get-token`.
    found = {it for it in _in_text(text, reveals) if _SHORTEST <= len(it) <= _LONGEST}
    return found | {plain for it in found if (plain := _decoded(it))}


def _unmistakable_in(output: str) -> Iterator[str]:
    data = ESCAPE.sub("", output).encode(errors="ignore")
    for _, start, end in candidates_in(data, 0, len(data)):
        name = _NAME_BEFORE.search(data[max(0, start - 80) : start])
        is_other = name and (names_other_thing(name[1]) or name[1].startswith(b"ssh-"))
        if is_unmistakable(data[start:end]) and not is_other:
            yield data[start:end].decode()


def _in_text(text: str, reveals: Reveals) -> Iterator[str]:
    # A tool's header or a warning can stand around a document.
    if opening := _JSON_START.search(text):
        with suppress(ValueError, RecursionError):
            document, end = json.JSONDecoder().raw_decode(text, opening.end())
            yield from list(_in_json(document, "", reveals))
            text = f"{text[: opening.start()]}\n{text[end:]}"
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    # The indent of the `data:` whose entries these lines are, as in a Kubernetes secret.
    data_indent = None
    for line in lines:
        indent, line = len(line) - len(line.lstrip()), line.strip()
        if data_indent is not None and indent <= data_indent:
            data_indent = None
        if line in ("data:", "stringData:"):
            data_indent = indent
        elif len(line) <= _LONGEST:
            yield from _in_line(line, reveals, data_indent is not None, len(lines) == 1)


def _in_line(line: str, reveals: Reveals, is_data: bool, is_alone: bool) -> Iterator[str]:
    if known := _PGPASS.fullmatch(line) or _NETRC.search(line):
        yield from _judged(known[1], Reveals.ALL)
    elif " " in line and _MESSAGE.search(line.partition("=")[0]):
        return
    elif line.count("\t") > 1:
        for cell in line.split("\t"):
            yield from unexplained_words(cell)
    elif (field := _FIELD.fullmatch(line)) and field[2].strip("="):
        key, value = field[1], field[2].rstrip(",")
        if is_data or _is_value_key(key):
            yield from _judged(value, reveals)
        elif not _METADATA_KEY.search(key):
            yield from _judged(value, Reveals.SOME)
            yield from unexplained_words(value) if " " in value else ()
        if is_alone and " " not in line and not _SETTING_NAME.fullmatch(key):
            yield from _judged(line, reveals)  # A password with `=` in it.
    elif " " not in line:
        yield from _judged(line, reveals)
    else:
        yield from (words := list(unexplained_words(line)))
        if labelled := _LABELLED.search(line):
            yield from _judged(labelled[1], Reveals.SOME)
        if is_alone and reveals is Reveals.ALL and not words and _is_passphrase(line):
            yield line


def _in_json(value: Any, key: str, reveals: Reveals, is_data: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _in_json(item, name, reveals, key in ("data", "stringData"))
    elif isinstance(value, list):
        for item in value:
            yield from _in_json(item, key, reveals)
    elif isinstance(value, str) and not _METADATA_KEY.search(key[-80:]):
        is_value = is_data or not key or _is_value_key(key)
        yield from _in_text(value, reveals if is_value else Reveals.SOME)


def _is_value_key(key: str) -> bool:
    return bool(_VALUE_KEY.fullmatch(key) or secret_name(key[-80:]))


def _is_passphrase(line: str) -> bool:
    return (
        len(line) <= 100
        and line.count(" ") >= 2
        and not re.search(r"^[A-Z#<(\[]|: | is |\.$", line)
    )


def _judged(value: str, reveals: Reveals) -> Iterator[str]:
    """Yield the value, without its quotes, if it is a secret."""
    if quoted := re.fullmatch(r"""b?(["'])(.*)\1""", value):
        value = quoted[2]
    data = value.encode(errors="ignore")
    if " " in value or "[REDACTED:" in value or is_stand_in(data) or _NOT_A_SECRET.fullmatch(value):
        return
    if reveals is Reveals.SOME:
        is_random = len(value) >= 12 and (looks_random(data) or is_unexplained(data))
        if is_random and not re.search(r"""[(\[{"']""", value):
            yield value
    elif len(value) >= 12 or looks_generated(data, _SHORTEST) or re.search(r"[!@#$%^&*=]", value):
        yield value


def _decoded(value: str) -> str | None:
    """Return the secret that a value holds in base64, if it does."""
    try:
        plain = base64.b64decode(value, validate=True).decode("ascii").strip()
    except ValueError:
        return None
    is_text = plain.isprintable() and len(plain) >= 8
    return next(_judged(plain, Reveals.ALL), None) if is_text else None
