"""Finds personal details: home folders, the user names in them, and e-mail addresses."""

import os
import re
from collections.abc import Iterator, Sequence

from traceviz.redaction.redactor import normalize_hits
from traceviz.redaction.rule import Hit
from traceviz.redaction.words import WordSearch

HOME = "home-folder"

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


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# An escape or a flag ends in a letter, as in `\n/home/ann` and `-I/home/ann`, but is no path.
_PATH_START = r"(?:(?<![A-Za-z0-9_.~}$*])|(?<=\\[nrt])|(?<=-[A-Za-z])(?<![\w-]..)|(?<=\s[ab]))"
# Where systems and sites mount their homes.
_MOUNT = (
    r"/(?:mnt/[\w-]{1,30}|cygdrive/[a-z]|[a-z]|System/Volumes/Data"
    r"|(?:var|usr|export|data|mnt|nfs|net|gpfs|lustre|scratch|storage|local|vol|volume|u)\d{0,2})"
)
_SLASH = r"(?:\\{0,4}/|%2[Ff])"
_EITHER_SLASH = r"(?:\\{1,4}/?|/|%5[Cc]|%2[Ff])"
_NAME = rf"\w[\w.@-]{{0,63}}(?={_EITHER_SLASH})|[\wÀ-ɏ](?a:[\w.À-ɏ-]{{0,62}}[\wÀ-ɏ])?"
_HOMES = (
    rf"(?<![A-Za-z0-9])[A-Za-z](?::|%3[Aa]){_EITHER_SLASH}(?i:users){_EITHER_SLASH}"
    rf"(?P<windows>\w[\w.'-]{{0,30}}(?: [\w.'-]{{1,30}}){{1,3}}(?=\\[^nrt\"]|/)|{_NAME})"
    rf"|(?:\\{{2,8}}|//)(?i:wsl(?:\.localhost|\$)){_EITHER_SLASH}[\w.-]{{1,40}}"
    rf"{_EITHER_SLASH}home{_EITHER_SLASH}(?P<wsl>{_NAME})"
    rf"|(?:{_PATH_START}(?:{_MOUNT})?|(?<=%2[Ff]))"
    rf"{_SLASH}(?:home|Users){_SLASH}(?P<posix>{_NAME})"
    rf"|{_PATH_START}(?<![<\]])/root(?![\w.-])"
)
# The patterns for homes and addresses are slow, so they run only where one of these is found.
# Each starts with plain letters, which `re` searches for quickly.
_HOME_MARKS = (r"home(?=[/\\%])", r"sers(?=[/\\%])", r"SERS(?=[/\\%])", "/root")
_DOMAIN = r"(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}"
_ADDRESS_MARKS = (re.compile(f"@{_DOMAIN}"), re.compile(f"%40{_DOMAIN}"))
_LONGEST_LEAD, _LONGEST_NAME = 100, 140
# In an import, `@/home` is a bundler's alias.
_BEFORE_ALIAS = re.compile(r"""(?:(\b(?:from|import|require|mock)[ (]{1,2})\\*)?["']@\Z""")
_EMAIL = (
    r"(?:(?<=\\[nrt])|(?<![A-Za-z0-9À-ɏ_.\\]))[A-Za-z0-9À-ɏ_][A-Za-z0-9À-ɏ_.+-]{0,63}(?:@|%40)"
    r"(?:[A-Za-z0-9-]{1,63}\.){1,8}(?P<top>[A-Za-z]{2,24})(?![A-Za-z0-9(_]|\.[A-Za-z])"
)
# What ends a file's or a unit's name, as in `icon@2x.png` and `getty@tty1.service`.
_NOT_DOMAINS = _words("""
    png jpg jpeg gif webp svg js mjs ts tsx jsx css json yaml yml html txt patch diff tgz gz lock
    service socket timer snap whl
""")
# Addresses that are nobody's: a robot's, or a test's at a domain kept for examples.
_NOBODY = re.compile(
    r"(?:no-?reply|do-?not-?reply)@.*|(?:\w+-)?test@(?:example|test)\.(?:com|org|net)"
)
# `@` also multiplies matrices, as in `x@self.proj` and `x@layer.weight`.
_PRODUCT = re.compile(
    r".*@(?:(?:self|this|cls)\.(?!(?:com|org|net)\Z).*|.*\.(?:weights?|bias|grad|values|data))"
)
# Accounts that name nobody, and names that are everyday words in code and prose.
_COMMON = _words("""
    root user users admin administrator guest default public shared owner home app apps ubuntu
    debian centos fedora alpine ec2-user azureuser vagrant docker container linuxbrew runner
    runneradmin build builder jenkins circleci gitlab git www www-data deploy service node python
    rust java vscode codespace codespaces coder code gitpod jovyan sandbox agent claude codex bot
    worker dev developer test tester testuser demo example sample you your yourname username name
    someone foo bar main index project projects work workspace data src bin lib local server system
    temp tmp page feed dashboard settings profile about max min mark will bill art sum val lin tom
""")
_SHORTEST_NAME = 3
_WORD_BEFORE = re.compile(rb"(?<!\\[nrt])(?<!%2[Ff])(?<!%5[Cc])(?<=\w)")
_WORD_AFTER = re.compile(rb"\w")


class PersonalDetails:
    """Finds them in text. A kind is `home-folder`, or numbered by its value, as in `email-2`."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[str, int]] = {"user": {}, "email": {}}
        # Each spelling that is searched for, and the name that it spells.
        self._names: dict[bytes, str] = {}
        self._paths_seen: dict[str, set[str]] = {}
        self._search: WordSearch | None = None
        self._homes, self._email = re.compile(_HOMES), re.compile(_EMAIL)
        self._hints = ["home", "users", "/root"]
        self._marks = [re.compile(mark) for mark in _HOME_MARKS]
        # A home folder can be anywhere, and this user's is the likeliest to be in the trace.
        own = os.path.expanduser("~").rstrip("/\\")
        if own.count(os.sep) > 1 and not self._homes.fullmatch(own):
            self._homes = re.compile(rf"{re.escape(own)}(?![\w-]|\.\w)|{_HOMES}")
            self._hints.append(own.lower())
            self._marks.append(re.compile(re.escape(own)))

    @property
    def learned_count(self) -> int:
        """A number that grows with each new name, and each new piece of evidence for one."""
        return len(self._names) + sum(map(len, self._paths_seen.values()))

    def learn(self, text: str, field: str) -> None:
        """Remember the user names in the home folders of a text that stands under `field`."""
        for home in self._homes_in(text):
            name = home["windows"] or home["wsl"] or home["posix"] or os.path.basename(home[0])
            is_telling = len(name) >= _SHORTEST_NAME and not name.isdigit()
            is_file = name.rpartition(".")[2] in _NOT_DOMAINS and "." in name
            is_known = name.lower() in _COMMON or name.lower() in self._numbers["user"]
            if not is_telling or is_file or is_known:
                continue
            if not home["posix"] or _is_account(name, home, field, self._paths_seen):
                self._learn_name(name)

    def may_teach(self, lowered: bytes) -> bool:
        """False if this JSON, in lower case, is sure to hold no home folder."""
        return any(hint.encode(errors="ignore") in lowered for hint in self._hints)

    def may_change(self, lowered: bytes) -> bool:
        has_address = b"@" in lowered or b"%40" in lowered
        return has_address or self.may_teach(lowered) or any(self._names_in(lowered))

    def find(self, text: str) -> list[Hit]:
        """Return addresses, then folders, then user names. They may overlap."""
        homes = [Hit(HOME, *home.span()) for home in self._homes_in(text)]
        data = text.encode(errors="surrogatepass")
        names = [
            Hit(self._numbered("user", name), start, end)
            for name, start, end in self._names_in(data.lower())
            if not (_WORD_BEFORE.match(data, start) or _WORD_AFTER.match(data, end))
        ]
        return [*self._addresses(text), *homes, *(normalize_hits(names, data) if names else ())]

    def _homes_in(self, text: str) -> Iterator[re.Match[str]]:
        if "/" not in text and "\\" not in text and "%" not in text:
            return iter(())
        homes = _matches_near(self._marks, self._homes, text, _LONGEST_NAME)
        return (home for home in homes if not _is_alias(home))

    def _addresses(self, text: str) -> Iterator[Hit]:
        if "@" not in text and "%40" not in text:
            return
        for match in _matches_near(_ADDRESS_MARKS, self._email, text, 2):
            address, top = match[0].lower().replace("%40", "@"), match["top"].lower()
            before = text[max(0, match.start() - 200) : match.start()]
            # What follows `://name:` is a password, which has rules of its own, and a host.
            is_login = address.startswith("git@") or re.search(r"://[^\s/?#]*:[^\s/]*\Z", before)
            is_other = _PRODUCT.fullmatch(address) or _NOBODY.fullmatch(address)
            if top not in _NOT_DOMAINS and not is_login and not is_other:
                yield Hit(self._numbered("email", address), *match.span())

    def _learn_name(self, name: str) -> None:
        self._numbered("user", name.lower())
        # Bytes are lowered as ASCII, so other letters need each of their cases.
        forms = {name, name.lower(), name.title(), name.upper()}
        # Claude Code names a project's folder by its path, with a dash for any other character.
        dashed = re.sub(r"[^A-Za-z0-9]", "-", name)
        if len(dashed.replace("-", "")) >= _SHORTEST_NAME:
            forms.add(dashed)
        for form in forms:
            self._names.setdefault(form.encode(errors="surrogatepass").lower(), name.lower())
        self._search = None

    def _names_in(self, lowered: bytes) -> Iterator[tuple[str, int, int]]:
        """Yield each name with its start and end, and the shorter ones that begin there too."""
        if self._names:
            self._search = self._search or WordSearch([*self._names])
            for start, longest in self._search.overlapping_spans(lowered):
                for end in range(start + 1, longest + 1):
                    if name := self._names.get(lowered[start:end]):
                        yield name, start, end

    def _numbered(self, kind: str, value: str) -> str:
        numbers = self._numbers[kind]
        return f"{kind}-{numbers.setdefault(value, len(numbers) + 1)}"


def _matches_near(
    marks: Sequence[re.Pattern[str]], pattern: re.Pattern[str], text: str, reach: int
) -> Iterator[re.Match[str]]:
    """Yield the matches that start in the same word as a mark, and end within `reach` of it."""
    done = 0
    for start, end in sorted([found.span() for mark in marks for found in mark.finditer(text)]):
        first = max(done, start - _LONGEST_LEAD)
        first = max(first, text.rfind(" ", first, start), text.rfind("\n", first, start))
        while first <= start and (match := pattern.search(text, first, end + reach)):
            if match.start() > start:
                break
            first = done = match.end()
            yield match


def _is_alias(home: re.Match[str]) -> bool:
    if not home["posix"] or not home.string.startswith("@/home", home.start() - 1):
        return False
    quoted = _BEFORE_ALIAS.search(home.string[max(0, home.start() - _CONTEXT_CHARS) : home.start()])
    return bool(quoted and (quoted[1] or _EVERYDAY.fullmatch(home["posix"].lower())))


def _is_account(name: str, home: re.Match[str], field: str, seen: dict[str, set[str]]) -> bool:
    """Tell whether `/home/NAME` is an account's folder, and not a web route or an asset.

    A user name is erased across the run, so one that may be an everyday word needs evidence.
    `seen` collects the paths below each such name.
    """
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
    if not is_everyday or is_asset:
        return not is_everyday
    seen.setdefault(name, set()).add(below)
    return has_file or below.count("/") > 1 or len(seen[name]) >= _ENOUGH_PATHS
