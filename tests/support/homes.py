"""An environment that keeps traceviz away from this user's own folders and settings."""

import os

# Every variable that begins so is unset, so that its default, inside the home folder, applies.
_PREFIXES = (
    "XDG_",
    "TRACEVIZ_",
    "OTEL_",
    "CLAUDE_",
    "CODEX_",
    "GEMINI_",
    "COPILOT_",
    "OPENCODE_",
    "PI_",
)


def inherited_variables():
    """Return the variables that could lead to this user's own folders or backends."""
    names = os.environ.keys() - {"TRACEVIZ_CHROMIUM"}  # That one is for the tests themselves.
    return [name for name in names if name.startswith(_PREFIXES)]


def home_variables(home):
    """Return the variables that make `home` the home folder."""
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "CODEX_HOME": str(home / ".codex"),
        "XDG_CACHE_HOME": str(home / ".cache"),
    }


def private_environment(home):
    """Return this process's environment, with `home` in place of the user's folders."""
    unset = inherited_variables()
    return {k: v for k, v in os.environ.items() if k not in unset} | home_variables(home)
