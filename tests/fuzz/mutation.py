"""Changes that leave JSON lines valid. Random bytes seldom get past the JSON decoder."""

import json
import random

ODD_VALUES = [
    *(None, True, False, 0, -1, 12.0, 0.5, 1e308, 2**53, 2**63, 10**30, 10**400),
    *(float("nan"), float("inf"), "", " ", "12", "12.0", "nan", "²", "9" * 5000, "x\ud83d"),
    *("\0", "\x1b[", "../..", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"),
    *([], [1], [None], [[]], [{}], {}, {"a": []}, {"\ud83d": 1}),
]
# Enough that work which grows with the square of a text passes the time limit.
_STRETCHED_CHARS = 40_000


def mutate_lines(data, seed, donors, mutate_bytes):
    """`donors` are records to borrow from. `mutate_bytes` is the fuzzer's own, guided mutation."""
    chance = random.Random(seed)
    records = records_in(data)
    if not records or chance.random() < 0.1:
        return mutate_bytes(data)
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.3:
            _rearrange(records, chance, donors)
        elif spots := list(places(chance.choice(records))):
            _change(*chance.choice(spots), chance, donors, mutate_bytes)
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def mutate_text(data, seed, donors, mutate_bytes):
    chance = random.Random(seed)
    cut, odds = chance.randint(0, len(data)), chance.random()
    if odds < 0.02:
        return _stretched(data, chance)
    return data[:cut] + chance.choice(donors) + data[cut:] if odds < 0.2 else mutate_bytes(data)


def records_in(data):
    records = []
    for line in data.splitlines():
        try:
            records.append(json.loads(line))
        except (ValueError, RecursionError):
            continue
    return records


def places(value):
    """Every holder and key within a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def _rearrange(records, chance, donors):
    at = chance.randrange(len(records))
    match chance.choice(("drop", "move", "repeat", "borrow")):
        case "drop" if len(records) > 1:
            del records[at]
        case "move":
            records.insert(chance.randrange(len(records)), records.pop(at))
        case "repeat":
            records[at:at] = _copy(records[at : at + chance.randint(1, 4)] * chance.randint(1, 4))
        case _:
            records.insert(at, _copy(chance.choice(donors)))


def _change(holder, key, chance, donors, mutate_bytes):
    value = holder[key]
    donor, donor_key = chance.choice(list(places(chance.choice(donors))))
    match chance.choice(("drop", "odd", "odd", "wrap", "swap", "graft", "edit", "edit")):
        case "drop":
            del holder[key]
        case "wrap":
            holder[key] = chance.choice(([value], {str(donor_key): value}, json.dumps(value)))
        case "swap":
            holder[key] = _copy(donor[donor_key])
        case "graft" if isinstance(holder, dict):
            holder[str(donor_key)] = _copy(donor[donor_key])
        case "edit" if isinstance(value, str) and chance.random() < 0.1:
            holder[key] = _stretched(value, chance)
        case "edit" if isinstance(value, str):
            holder[key] = mutate_bytes(value.encode(errors="replace")).decode(errors="replace")
        case _:
            holder[key] = _copy(chance.choice(ODD_VALUES))


def _stretched(text, chance):
    start = chance.randint(0, len(text))
    piece = text[start : start + chance.choice((1, 1, 2, 4, 8, 16, 32))]
    if chance.random() < 0.3:
        mark = chance.choice(" \n\r`*[(<'\"\\/-")
        piece = mark if isinstance(text, str) else mark.encode()
    return text[:start] + piece * (_STRETCHED_CHARS // (len(piece) or 1)) + text[start:]


def _copy(value):
    return json.loads(json.dumps(value))
