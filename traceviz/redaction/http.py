"""Rules for secrets known by their place in a request: headers, URLs and curl's `--user`."""

import re

from traceviz.redaction.heuristics import is_stand_in, looks_generated, looks_random
from traceviz.redaction.rule import pattern_rule

HEADER_NAMES = ("authorization", "cookie")

# Between a header's name and its value, on the wire or in source code.
_IS = r"""(?:\\*["'])?\]?[ \t]*(?:=>|[:=,])[ \t]*(?:\\*["'`])?"""
_CREDENTIAL = r"([A-Za-z0-9._~+/:|-]+=*)"
_SCHEME = "(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth|dpop|ssws)"
_USERINFO = r"""[^\s/"'`<>\\]"""


def _follows_scheme(value: bytes) -> bool:
    """Accept, after `Authorization: Bearer`, anything but a word or the name of a variable."""
    is_word = re.fullmatch(rb"(?:[A-Za-z][a-z]{0,14}|[A-Z_]{1,19}|[a-z]+[-_]token)[.:]?", value)
    return len(value) >= 6 and not is_word and not is_stand_in(value)


def _is_long_and_generated(value: bytes) -> bool:
    return looks_generated(value, shortest=16) and not value.startswith(b"AWS4-")


def _holds_generated_cookie(cookies: bytes) -> bool:
    return any(looks_generated(pair.partition(b"=")[2]) for pair in cookies.split(b";"))


def _is_password(value: bytes) -> bool:
    is_port = re.match(rb"\d+[?#,]", value)  # As in http://host:80?to=me@example.org
    return not is_port and not is_stand_in(value)


def _is_password_with_slash(value: bytes) -> bool:
    """Reject a port and a path, as in http://host:8080/a@b, and a path to `/@scope`."""
    first = value.partition(b"/")[0]
    is_port = first.isdigit() or first.lower() == b"port" or (first and is_stand_in(first))
    return not is_port and not value.endswith(b"/") and looks_generated(value)


HTTP_RULES = (
    pattern_rule(
        "authorization",
        "authorization",
        f"(?i)authorization{_IS}{_SCHEME} +{_CREDENTIAL}",
        _follows_scheme,
    ),
    pattern_rule(
        "authorization",
        "authorization",
        rf"""(?i)authorization{_IS}(?:digest|oauth|aws4-\S{{1,20}}) +"""
        r"""((?:\w+=(?:\\?"[^"\n]*"|[^\s,"'\\]+)(?:, *)?)+)""",
    ),
    pattern_rule(
        "authorization",
        "authorization bearer",
        rf"(?i)(?:authorization{_IS}|bearer +){_CREDENTIAL}",
        _is_long_and_generated,
    ),
    pattern_rule(
        "cookie",
        "cookie",
        rf"""(?i)cookie{_IS}([\w.-]+=[^\s;"'`\\]*(?:; ?[\w.-]+=[^\s;"'`\\]*)*)""",
        _holds_generated_cookie,
    ),
    pattern_rule("url-password", "://", rf"""://[^\s/:"'`<>\[?#]*:({_USERINFO}+)@""", _is_password),
    pattern_rule(
        "url-password",
        "://",
        r"""://[\w.%+-]{0,64}:([^\s/:@"'`<>\\]+/[^\s:@"'`<>\\]*)@[\w\[]""",
        _is_password_with_slash,
    ),
    pattern_rule(
        "url-signature",
        "sig= signature=",
        r"(?i)(?:(?:[?&]|&amp;|\\u0026)sig(?:nature)?|x-(?:amz|goog)-signature)=([\w%+/-]{16,}=*)",
        looks_generated,
    ),
    pattern_rule("url-token", "://", r"://([\w-]{20,})(?::|:x-oauth-basic)?@", looks_generated),
    pattern_rule(
        "password",
        "curl",
        r"""\bcurl (?:[^\n|;&]{0,200}? )?(?:-u|--user)[ =]["']?[\w.@-]+:([^\s"'`\\]+)""",
        _is_password,
    ),
)

_IN_DSN = r"""([^\s"'`\\]+)"""
# Only a thorough `Redactor` has these.
CONNECTION_RULES = (
    pattern_rule(
        "url-password",
        "@tcp @unix( @( @cloudsql(",
        rf"\w:{_IN_DSN}@(?:tcp[46]?|unix|cloudsql)?\(",
        _is_password,
    ),
    pattern_rule(
        "url-password",
        "oracle: sqlplus expdp impdp sqlldr",
        rf"(?:oracle:\w+:|(?:sqlplus|expdp|impdp|sqlldr) (?:-\w+ )*)\w+/{_IN_DSN}@",
        _is_password,
    ),
    # A login with no scheme before it.
    pattern_rule(
        "url-password",
        "@",
        r"""(?:^|[\s"'=])[\w.-]+:([\w+.~!#%^*-]{10,})@[\w-]+[.:/]""",
        looks_random,
    ),
    pattern_rule(
        "cookie",
        "curl",
        r"""\s(?:-b|--cookie)[ =]\\*["']?([\w.-]+=[^\s;"'`\\]*(?:; ?[\w.-]+=[^\s;"'`\\]*)*)""",
        _holds_generated_cookie,
    ),
    pattern_rule(
        "password",
        "-u -a --proxy-user",
        r"""\s(?:-[uUa]|--user|--proxy-user|--auth)[ =]\\*["']?[\w.@-]*:([^\s"'`\\]{10,})""",
        looks_random,
    ),
)
