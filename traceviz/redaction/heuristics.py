"""Judges what a value looks like: generated, written by a person, or standing in for a secret."""

import re

# Judging a value by its start keeps the cost of each judgement constant.
JUDGED_BYTES = 256

_STAND_IN = (
    rb"(?is)\$[{(].*|(?-i:\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d))(?:[^\w$@!#%].*)?|\$env:.*"  # variables
    rb"|%\w+%|%s|%\(.*|#?\{.*\}|\{[a-z_]+\}.*|\{\{.*|<.*>|\[.*\]"  # templates
    rb"|[\W_x]*|.*(?:\.\.\.|\xe2\x80\xa6|\*\*\*|xxxxx|[-_]xxxx?)"  # masks
    rb"|your[-_ ].*|.*[-_]here"
)
_DOTTED_NAME = rb"[a-z_]+\d*(?:\.[A-Za-z_]\w{0,29})+|\d+(?:\.\d+)+"
_WORD_PARTS = rb"[A-Z]?[a-z]+|[A-Z]+|\d+"
_LONG_WORDS = rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])"
_UNSPEAKABLE = rb"(?i)^[^aeiouy]*$|[^aeiouy]{5}|q[^u]"
_NO_WORD = rb"(?i)^[^aeiouy]{4,}$|[^aeiouy]{6}|(?<!s)q[^u]|[jvq][^aeiouylrsc]"
_LONGEST_WORD = 20


def is_stand_in(value: bytes) -> bool:
    """Tell whether it is a variable, template or mask: `$TOKEN`, `{{ key }}`, `<key>`, `****`."""
    if not value.isascii() and value.decode(errors="ignore").isalnum():
        return False  # A word in another script, which the pattern would take for a mask.
    return re.fullmatch(_STAND_IN, value[:JUDGED_BYTES]) is not None


def looks_generated(value: bytes, shortest: int = 8) -> bool:
    """Tell whether it is one word that mixes in digits, or changes case too often for a name."""
    value = value[:JUDGED_BYTES]
    if len(value) < shortest or len(value.split()) > 1 or is_stand_in(value):
        return False
    if re.fullmatch(_DOTTED_NAME, value):
        return False
    parts = re.findall(_WORD_PARTS, value)
    numbers = sum(part.isdigit() for part in parts)
    if numbers:
        return numbers < len(parts) or len(value) >= 16
    return (
        len(value) >= 16 and value.isalpha() and not 3 * len(parts) < len(value) < 20 * len(parts)
    )


def looks_random(value: bytes) -> bool:
    """Tell whether it looks generated and, unlike `OAuth2Token`, is not made mostly of words."""
    value = value[:JUDGED_BYTES]
    if not looks_generated(value):
        return False
    numbers = len(re.findall(rb"\d+", value))
    if len(value) < 12 and numbers < 2 and (value.islower() or value.isupper()):
        return False  # As in `argon2id`
    has_short_parts = 16 <= len(value) <= 3 * len(re.findall(_WORD_PARTS, value))
    if value.isalnum() and (numbers > 2 or has_short_parts):
        return True
    words = [word for word in re.findall(_LONG_WORDS, value) if not re.search(_UNSPEAKABLE, word)]
    letters = len(re.findall(rb"[A-Za-z]", value))
    return sum(map(len, words)) < 0.7 * letters or not letters


def is_language(value: str) -> bool:
    """Tell whether it is an ordinary word or two, such as `disabled` or `read_only`."""
    if not value.isascii():
        return len(value) <= _LONGEST_WORD and value.isalpha()
    if not re.fullmatch(r"[A-Za-z]+(?:[-_. ][A-Za-z]+)?[.,:;!?]?", value):
        return False
    words = re.findall(_WORD_PARTS, value.encode())
    return len(words) <= 2 and not any(
        len(word) > _LONGEST_WORD or re.search(_NO_WORD, word) for word in words
    )


def reads_as_name(value: bytes) -> bool:
    """Tell whether it is words, acronyms and a number or two, as `Ed25519PublicKey` is."""
    parts = re.findall(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = [part for part in parts if not part.isdigit()]
    if len(parts) - len(words) > 2 or sum(len(word) < 3 for word in words) > 1:
        return False
    spoken = [word for word in words if len(word) > 2 and not re.search(_UNSPEAKABLE, word)]
    unspoken = sum(map(len, words)) - sum(map(len, spoken))
    return bool(spoken) and unspoken <= min(7, len(value) // 2)
