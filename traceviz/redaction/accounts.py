"""Whether the name in `/home/NAME` is an account's. Web routes and assets have the same form.

A user name is erased across the run, so one that may be an everyday word needs evidence.
"""

import re

# Plurals and abstract nouns, and what else a site's pages are often called.
_EVERYDAY = re.compile(
    r"[a-z-]{2,}(?:[^aiosu]s|ing|ion|ment|ory|ity|view|board|list|out)"
    r"|account|blog|calendar|cart|chat|contact|content|css|detail|edit|error|header|help|hero|image"
    r"|img|inbox|login|media|menu|order|product|report|search|shop|signup|static|store|welcome"
)
_BEFORE_ROUTE = re.compile(
    r"(?:\b(?:path|href|src|to|action|url|route|redirect)\W{1,6}"
    r"|\b(?:get|post|put|delete|fetch|push|navigate)\(\W{1,3}|\b(?:GET|POST|PUT|DELETE) )\Z"
)
_WORKING_FOLDER = re.compile(r"(?i)(?:cwd|pwd|home|workdir|workspace_?(?:path)?|\bcd)\W{0,6}\Z")
_BELOW = re.compile(r"(?:\\?/[\w.@+-]{1,80}){0,8}")
_ASSET = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|html|woff2?|mp4)\Z")
_CONTEXT_CHARS = 24
_ENOUGH_PATHS = 3


class Accounts:
    def __init__(self) -> None:
        self._paths: dict[str, set[str]] = {}

    def confirms(self, name: str, home: re.Match[str], field: str) -> bool:
        """Take in one sighting, from a text that stands under the name `field`."""
        before = home.string[max(0, home.start() - _CONTEXT_CHARS) : home.start()]
        below = match[0] if (match := _BELOW.match(home.string, home.end())) else ""
        is_word = name.isascii() and name.replace("-", "").isalpha()
        if not is_word or "/." in below or _WORKING_FOLDER.search(before or field):
            return True
        is_everyday = _EVERYDAY.fullmatch(name.lower())
        is_asset = _ASSET.search(below)
        has_file = "." in below and not is_asset
        if _BEFORE_ROUTE.search(before):
            return has_file or (not is_everyday and below.count("/") > 1)
        if not is_everyday:
            return True
        if is_asset:
            return False
        paths = self._paths.setdefault(name, set())
        paths.add(below)
        return has_file or below.count("/") > 1 or len(paths) >= _ENOUGH_PATHS
