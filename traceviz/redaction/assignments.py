"""Finds values assigned to a secret's name: `NAME=value`, `name: "value"`, `--name value`.

A quoted value is data. A bare one may be code (`token = next_token`), so it must either look
generated or stand where code does not: after a flag or an environment variable, or in a query.
"""

import re
from collections.abc import Iterator

from traceviz.redaction.heuristics import JUDGED_BYTES, looks_generated
from traceviz.redaction.names import (
    LAST_WORDS,
    LONGEST_NAME,
    NAME_ENDING,
    QUALIFIERS,
    SecretName,
    is_secret_literal,
    secret_name,
)
from traceviz.redaction.rule import Hit, Rule, compiled

_ASSIGNS = r"""(?:\\*["']\]?)?[ \t]*(?::[ \t]*(?:str|string)[ \t]*=|:=|=>|[:=])[ \t]*"""
_HEAD = rf"""(?i)({NAME_ENDING})(?:({_ASSIGNS})|["'], *| +)"""
_NAME_BYTES = b"-_." + bytes(byte for byte in range(128) if chr(byte).isalnum())
_OWNER = rb"([A-Za-z]{3,10}) \Z"

# Escaped quotes are those of JSON inside a string. Output may be cut before the closing quote.
QUOTED = (
    rb'\\+"((?:[^\\\n"]|\\+[^\\\n"])*+)'
    rb'|[bf]?"((?:[^\\\n"]|\\.)*+)'
    rb"|[bf]?'((?:[^\\\n']|\\.)*+)"
)
_SHELL_WORD = rb"""(?:[^\s"'`\\\x1b;&,)]|[;&,)](?=[^\s"'`\\;&,)])(?![\w-]{1,40}=))++"""
_CODE_WORD = rb"""[^\s"'`\\\x1b,;&<>(){}\[\]]++"""
_EXPRESSION = (
    rb"[=:*&!(\[{<>|@-].*|[A-Za-z_][\w.:]*[(\[<].*|[A-Za-z_$]\w*(?:(?:[?!]?\.|::|->)[a-zA-Z_]+)+\W?"
    rb"|(?i:[a-z]*(?:int|float|bytes|sha|base|vec)\d+[a-z]*|password_?\d)"
    rb"|(?:[A-Za-z_]\w*)?(?:Token|Key|Auth|_token|_key|_auth|_AUTH|_TOKEN|_KEY)[A-Za-z_]*\d?|(?:token|key)_?\d"
)
PROSE_AFTER_FLAG = (
    rb"(?:\w{1,5}|[A-Z_]+|(?:option|argument|parameter|switch|value)s?|instead|[a-z]+(?:ed|ing))\W*"
)


def _find(data: bytes) -> Iterator[Hit]:
    done = 0
    for head in compiled(_HEAD).finditer(data):
        if head.start() >= done and (hit := _value_after(data, head.end(1), head.end(), head[2])):
            done = hit.end
            yield hit


def name_before(data: bytes, name_end: int) -> tuple[bytes, bytes, SecretName | None]:
    """Return the text before the name that ends here, the name as written, and its meaning."""
    line = data[max(0, name_end - LONGEST_NAME) : name_end]
    before = line.rstrip(_NAME_BYTES)
    written = line[len(before) :]
    if before.endswith(b"\\"):
        written = written[1:]  # The letter of an escape such as \n.
    name = secret_name(written.decode())
    if name is None and written.lower() == b"key" and (owner := re.search(_OWNER, before)):
        name = secret_name(f"{owner[1].decode().lower()}_key")  # A label, such as `API Key`.
    return before, written, name


def _value_after(data: bytes, name_end: int, start: int, operator: bytes | None) -> Hit | None:
    before, written, name = name_before(data, name_end)
    is_flag = written.startswith(b"--")
    if name is None or not (operator or is_flag):
        return None
    if operator == b":" and before.endswith(b":"):  # As in arn:aws:secret:name
        return None
    if quoted := re.compile(QUOTED).match(data, start):
        return _quoted_value(name, quoted)
    outside_code = is_flag or written.isupper() or before.endswith((b"?", b"&", b";"))
    if operator is None:
        word = re.compile(_SHELL_WORD).match(data, start, start + JUDGED_BYTES)
        in_list = data[name_end] != ord(" ")  # As in ["--password", password]
        if word is None or in_list or re.fullmatch(PROSE_AFTER_FLAG, word[0]):
            return None
    return _bare_value(name, data, start, operator or b" ", outside_code)


def _quoted_value(name: SecretName, quoted: re.Match[bytes]) -> Hit | None:
    group = quoted.lastindex or 0
    # In `input("Password: ") or ask("x")` the quote closes a string, and code follows it.
    if re.match(rb"[\s),;\]}]|[+.%] |$", quoted[group]):
        return None
    return Hit(name.kind, *quoted.span(group)) if is_secret_literal(name, quoted[group]) else None


def _bare_value(
    name: SecretName, data: bytes, start: int, operator: bytes, outside_code: bool
) -> Hit | None:
    word = re.compile(_SHELL_WORD).match(data, start, start + JUDGED_BYTES)
    if word is None:
        return None
    is_data = outside_code and operator in (b"=", b" ")
    if is_data:
        is_secret = not re.match(rb"[=<{]|--|[a-z_.]+[(\[]", word[0])
    else:
        is_secret = _is_data_in_code(name, word[0], outside_code and operator == b": ")
    if not is_secret or not is_secret_literal(name, word[0]):
        return None
    whole = re.compile(_SHELL_WORD).match(data, start) or word
    return Hit(name.kind, start, whole.end())


def _is_data_in_code(name: SecretName, word: bytes, is_yaml_variable: bool) -> bool:
    first = re.match(_CODE_WORD, word)
    if first is None or re.fullmatch(_EXPRESSION, word) or re.fullmatch(_EXPRESSION, first[0]):
        return False
    if is_yaml_variable and word.isalpha() and word.islower() and len(word) >= 8:
        return True
    if name.kind == "password" and word.isdigit():
        return len(word) >= name.shortest
    return looks_generated(first[0], name.shortest)


# In an encoded line, a tab before the operator reads as `t` once its backslash is ignored.
_AFTER_NAME = ("=", ":", "t=", "t:", "tt", *"0123456789", *QUALIFIERS)
ASSIGNMENT_RULE = Rule(("--", *(word + end for word in LAST_WORDS for end in _AFTER_NAME)), _find)
