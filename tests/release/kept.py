"""Where each release's files are kept, and how to compare today's answers with them."""

from tests.support.places import FIXTURES

KEPT = FIXTURES / "release"
RELEASES = sorted(KEPT.glob("*/"))
# These stand for the interpreter and the trace folder in a kept settings file.
PYTHON, TRACE_DIR = "/opt/traceviz/bin/python", "/var/traces"


def only(answer, released):
    """Return `answer` without the keys that `released` lacks, so that added keys are allowed."""
    if isinstance(answer, dict) and isinstance(released, dict):
        return {key: only(value, released[key]) for key, value in answer.items() if key in released}
    if isinstance(answer, list) and isinstance(released, list) and len(answer) == len(released):
        return [only(*pair) for pair in zip(answer, released, strict=True)]
    return answer


def key_paths(value, path=""):
    """Return the path of each key at any depth, such as `.findings[].kind`."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if isinstance(value, dict):
        inner = (key_paths(item, f"{path}.{key}") for key, item in value.items())
        return {f"{path}.{key}" for key in value}.union(*inner)
    return set()
