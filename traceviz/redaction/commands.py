"""Rules for passwords known by their place in a command: a short flag, SQL and `.netrc`."""

import re

from traceviz.redaction.assignments import PROSE_AFTER_FLAG
from traceviz.redaction.names import SecretName, is_secret_literal
from traceviz.redaction.rule import Rule, pattern_rule

_PASSWORD = SecretName("password", True, 6)

# Between arguments, on a command line or in a list of them.
_GAP = r"""(?:\\*["'], ?\\*["']| +(?:\\\r?\n[ \t]*)?)"""
_ARGUMENTS = rf"(?:{_GAP}[^\s|;&`]+)*?"
_QUOTED = r"""\\*'([^'\n]*[^'\n\\])\\*'|\\*"([^"\n]*[^"\n\\])\\*\""""
_VALUE = rf"""(?:{_QUOTED}|([^\s"'`\\;|&)-][^\s"'`\\;|]*))"""
_NEXT_WORD = r"(?:\s|\\+[nt])+"
# `-p` also publishes a container's port, and starts some of `find`'s tests.
_OTHER_USES = rb"[\d.]+(?::\d+)+|r(?:intf?0?|une)|assword"


def _is_password(value: bytes) -> bool:
    return is_secret_literal(_PASSWORD, value)


def _is_argument(value: bytes) -> bool:
    is_other = re.fullmatch(_OTHER_USES, value) or re.fullmatch(PROSE_AFTER_FLAG, value)
    return not is_other and _is_password(value)


def _flag(keywords: str, program: str, flag: str) -> Rule:
    pattern = rf"(?:\b|\\n)(?:{program}){_GAP}{flag}{_VALUE}"
    return pattern_rule("password", keywords, pattern, _is_argument)


COMMAND_RULES = (
    # After `-p` and a space, MySQL reads the name of a database.
    _flag("mysql mariadb", f"(?:mysql|mariadb)[a-z-]*{_ARGUMENTS}", "-p"),
    _flag("sshpass", f"sshpass(?:{_GAP}-v)?", f"-p{_GAP}?"),
    _flag("redis-cli valkey-cli", f"(?:redis|valkey)-cli{_ARGUMENTS}", f"-a{_GAP}"),
    _flag("mongosh mongodump mongorestore", f"mongo(?:sh|dump|restore){_ARGUMENTS}", f"-p{_GAP}"),
    _flag(
        "login- login, dockerlogin podmanlogin registrylogin oclogin",
        f"(?:docker|podman|registry|az|oc){_GAP}login{_ARGUMENTS}",
        f"-p{_GAP}",
    ),
    # In small letters and outside a statement, "identified by" is prose.
    pattern_rule(
        "password",
        "identifiedby identifiedwith",
        r"(?:IDENTIFIED|(?i:(?:create user|alter user|grant .+? to) \S+ identified))"
        rf"(?i:(?: with \w+)? by) (?:{_QUOTED})",
        _is_password,
    ),
    pattern_rule(
        "password",
        "withpassword loginpassword encryptedpassword",
        rf"(?i)\b(?:with|login|encrypted) password (?:{_QUOTED})",
        _is_password,
    ),
    pattern_rule(
        "password",
        "machine",
        rf"(?:\b|\\n)machine +[^\s\\]+{_NEXT_WORD}login +[^\s\\]+{_NEXT_WORD}password +{_VALUE}",
        _is_password,
    ),
)
