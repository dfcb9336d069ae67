"""Claude Code's settings file. It is replaced in one step or not at all, and only if understood."""

import json
import os
from pathlib import Path
from typing import Any, NoReturn

from traceviz.atomic import replacing
from traceviz.errors import TracevizError

Settings = dict[str, Any]


class BadSettings(TracevizError, ValueError):
    """The file is left as it was."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path} {problem}; it was not changed, so correct it and try again")


def settings_path() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "settings.json"


def read_settings(path: Path) -> Settings:
    """The settings, whose `hooks`, if any, is an object. A missing file has none."""
    try:
        settings = json.loads(path.read_bytes(), parse_constant=_refuse_constant)
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise BadSettings(path, f"is not valid JSON ({error})") from None
    if not isinstance(settings, dict):
        raise BadSettings(path, "does not hold a JSON object")
    if not isinstance(settings.get("hooks", {}), dict):
        raise BadSettings(path, "has a `hooks` that is not an object")
    return settings


def write_settings(path: Path, settings: Settings) -> None:
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    try:
        Path(os.path.realpath(path)).parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise TracevizError(f"cannot write {path}: {error.strerror}") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
