"""Tells whether a command prints a secret: a variable's, a secret manager's or a file's."""

import re
from collections.abc import Iterator

from traceviz.redaction.cues import Strength, cues_in
from traceviz.redaction.names import secret_name
from traceviz.redaction.outputs import Reveals, what_file_reveals

_MAX_CHARS, _MAX_DEPTH = 8000, 3
# A command with none of these prints no secret, and is not parsed.
_HINT = re.compile(
    r"(?i)key|token|secret|pass|pw|_pat|auth|cred|rand|\.env|rc\b|vault|\bop |\bbw |doppler|heroku"
    r"|ssm|security|\.cnf|s3cfg|\.vars|config|hosts\.yml|sops|gpg|dsn|kms|salt|-raw"
)
_TOKEN = re.compile(
    r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^()]*\)|`[^`]*`|\\.|[^\s;|&<>])+"""
    r"|&&|\|\||[;|\n&<]|>+&?",
    re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)\"""", re.DOTALL)
_NOISE = re.compile(r"\\\n|(?<!\S)2>(?:&1| ?/dev/null|\$null)")
_LEADING = re.compile(r"\w+=.*|sudo|time|command|then|else|do|[({!]|npx|uvx?", re.DOTALL)
_VARIABLE = re.compile(r"(?i)\$\{?(?:env:)?(\w++)(?!:?\+)|%(\w+)%|\benv:[\\/]?(\w+)")
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")

_PRINTERS = {"echo", "printf", "print", "write-output", "write-host", "get-item", "gi"}
_READERS = {
    *("cat", "head", "tail", "less", "more", "bat", "nl", "tac", "strings", "type", "get-content"),
    *("gc", "grep", "egrep", "rg", "sed", "awk", "cut", "jq", "yq", "base64", "tr", "sort"),
}
_FILTERS = _READERS | {"tee", "xargs", "uniq", "fold", "python", "python3", "select-object"}
_SILENT = {"cd", "export", "source", ".", "set", "true", "sleep", "[", "[[", "test", "if", "fi"}
_LAUNCHERS = {
    *("sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd", "ssh", "docker", "docker-compose"),
    *("podman", "kubectl", "oc", "env", "run", "timeout", "heroku", "doppler", "op", "fly", "wsl"),
    *("poetry", "dotenv", "direnv", "bundle", "sudo", "-u"),
}
_INTERPRETER = re.compile(r"python[\d.]*|py|node|bun|deno|ruby|perl|php")
_PRINTING = re.compile(r"(?:\b(?:print\w*|puts|echo|log|write)\b|^\S+ (?:-p|--print) )(.*)")
_ENVIRONMENT_READ = re.compile(
    r"""(?i)(?:environ(?:\.get)?|getenv|\benv(?:\.get|\.fetch)?|GetEnvironmentVariable)"""
    r"""(?:\.|[\[({]\s*\\?["']?)(\w+)"""
)
_MAKES = re.compile(r"(?i)generate|create|rotate")
_GENERATOR = re.compile(r"token_(?:hex|urlsafe)\(|randomBytes\(|generate_key\(|random_secret_key\(")
# Each is matched at the start of a step. Options may stand between its words.
_MANAGERS = re.compile(
    "(?:{})(?!\\S)".format(
        "|".join(
            (
                "aws secretsmanager (?:(?:batch-)?get-secret-value|get-random-password)",
                "aws ssm get-parameters?(?:-by-path)? --with-decryption",
                "aws (?:ecr(?:-public)? get-login-password|\\S+ get-(?:authorization-)?token)",
                "aws (?:sts (?:get-session-token|assume-role\\S*)|iam create-access-key)",
                "aws (?:configure (?:get \\S*(?:key|token)|export-credentials)|kms decrypt)",
                "aws rds generate-db-auth-token",
                "gcloud (?:secrets versions access|auth print-\\w+-token)",
                "az (?:keyvault secret (?:show|set)|account get-access-token|keys list)",
                "az (?:credential (?:show|reset)|create-for-rbac)",
                "(?:vault|bao) (?:kv get|read|token create|print token|login)",
                "op (?:read|item get|get item|signin)",
                "(?:go)?pass (?!ls|list|init|git|find|rm|insert|help|version|-)\\S+",
                "(?:bw get|lpass show|secret-tool lookup|keyring get|systemd-creds decrypt)",
                "(?:gh|glab|fly|flyctl|turso|hf) auth token",
                "(?:kubectl|oc) (?:get secrets?(?:/\\S+)? (?:-o\\S*|--(?:output|template)\\S*)"
                "(?! (?:name|wide))|create token|whoami -t|view-secret)",
                "security find-(?:generic|internet)-password",
                "(?:doppler|infisical) secrets get",
                "heroku (?:auth:token|authorizations:create)",
                "(?:openssl rand|pwgen|mkpasswd|wg gen(?:key|psk)|rails secret|npm token create)",
                "(?:get-secret|get-azkeyvaultsecret|get-secsecretvalue|get-azaccesstoken)",
            )
        ).replace(" ", " (?:\\S+ ){0,8}?")
    )
)
# These print a whole configuration, of which only some values are secret.
_LISTINGS = re.compile(
    r"(?:heroku config|(?:doppler|infisical) (?:secrets|export)|sops (?:-d|--decrypt|decrypt)"
    r"|ansible-vault view|aws ssm get-parameters?|railway variables|git credential fill)(?!\S)"
)
_GETS_BY_NAME = re.compile(
    r"(?:printenv|launchctl getenv|heroku config:get|\w+ config (?:--?\S+ )*(?:--)?get"
    r"|netlify env:get|terraform output|dotenvx? get|aws ssm get-parameters?) (.*)"
)

Step = list[str]


def what_command_reveals(command: str) -> Reveals:
    """Judge a command line. Secrets that it pipes to another program or a file are not printed."""
    command = command[:_MAX_CHARS]
    if not _HINT.search(command):
        return Reveals.NOTHING
    return _of_line(command, set(), 0) or _of_words(command.partition("<<")[0])


def _of_words(command: str) -> Reveals:
    """Judge an unknown command, such as a query or a script, by whether it speaks of a secret."""
    if command.lstrip().partition(" ")[0] in _READERS:
        return Reveals.NOTHING  # Its files have been judged by their names.
    needed = Strength.VAGUE if _MAKES.search(command) else Strength.CLEAR
    data = command.encode(errors="ignore")
    for cue, start, end in cues_in(data):
        # A secret that the command is given, as in `TOKEN=… make`, is not what it asks for.
        is_given = data.endswith((b"$", b"${"), 0, start) or data.startswith((b"=", b": "), end)
        if cue.strength >= needed and not is_given and not data.startswith(b"-", start):
            return Reveals.PERHAPS
    return Reveals.NOTHING


def _of_line(line: str, holders: set[str], depth: int) -> Reveals:
    """`holders` are the variables that the line has put a secret in."""
    if depth > _MAX_DEPTH:
        return Reveals.NOTHING
    line, _, script = line.partition("<<")
    verdicts = []
    for pipeline in _pipelines(line):
        for word in pipeline[0]:
            name, _, value = word.partition("=")
            if name.isidentifier() and "$" in value and _expands_secret(value, holders, depth):
                holders.add(name)
        steps = [step for step in map(_without_leading, pipeline) if step]
        if steps and _program(steps[0]) not in _SILENT and steps[-1] != ["echo"]:
            verdicts.append(_of_pipeline(steps, holders, depth))
    if script and _INTERPRETER.search(line) and _code_prints_secret(script):
        return Reveals.SOME
    most = max(verdicts, default=Reveals.NOTHING)
    return most if all(it is Reveals.ALL for it in verdicts) else min(most, Reveals.SOME)


def _pipelines(line: str) -> Iterator[list[Step]]:
    """Yield each pipeline as the words of its steps, without their quotes."""
    steps: list[Step] = [[]]
    for token in [*_TOKEN.findall(_NOISE.sub(" ", line)), ";"]:
        if token in (";", "\n", "&&", "||", "&"):
            yield steps
            steps = [[]]
        elif token == "|":
            steps.append([])
        else:
            steps[-1].append(_QUOTED.sub(lambda it: it[1] or it[2] or "", token))


def _without_leading(step: Step) -> Step:
    return next((step[at:] for at, word in enumerate(step) if not _LEADING.fullmatch(word)), [])


def _program(step: Step) -> str:
    return step[0].lstrip("(").rpartition("/")[2].lower().removesuffix(".exe")


def _of_pipeline(steps: list[Step], holders: set[str], depth: int) -> Reveals:
    if {">", ">>"}.intersection(steps[-1]) or any(_program(it) not in _FILTERS for it in steps[1:]):
        return Reveals.NOTHING
    # As in `env | grep TOKEN | cut -d= -f2`, where the name is cut off.
    picks = any(_picks_secret(step) for step in steps)
    return max(_of_step(steps[0], holders, depth), Reveals.SOME if picks else Reveals.NOTHING)


def _picks_secret(step: Step) -> bool:
    if _program(step) in ("jq", "yq"):
        return any(word.startswith(".") and secret_name(word[-80:]) for word in step[1:])
    names = [word.strip("^=") for word in step[1:] if word[:1] != "-"]
    return _program(step) == "grep" and len(names) == 1 and _is_variable(names[0])


def _is_variable(name: str) -> bool:
    return name.isupper() and name.isidentifier() and bool(secret_name(name[-80:]))


def _of_step(step: Step, holders: set[str], depth: int) -> Reveals:
    program, arguments = _program(step), step[1:]
    text = " ".join([program, *arguments])
    if _MANAGERS.match(text[:400]) or "/dev/urandom" in arguments:
        return Reveals.ALL
    if named := _GETS_BY_NAME.match(text):
        verdicts = [bool(secret_name(it[-80:])) for it in named[1].split() if it[0] != "-"]
        if any(verdicts):
            return Reveals.ALL if all(verdicts) or program != "printenv" else Reveals.SOME
    if _LISTINGS.match(text):
        return Reveals.SOME
    if program in _PRINTERS or program.startswith(("$env:", "[")):
        printed = " ".join(step)
        if not (_expands_secret(printed, holders, depth) or _reads_secret_variable(printed)):
            return Reveals.NOTHING
        return Reveals.ALL if printed.count("$") <= 1 else Reveals.SOME
    if program in _READERS:
        return _of_files(program, arguments, holders, depth)
    if _INTERPRETER.fullmatch(program):
        if not _code_prints_secret(text):
            return Reveals.NOTHING
        return Reveals.ALL if len(text) < 160 else Reveals.SOME
    if program in _LAUNCHERS and depth < _MAX_DEPTH:
        return _of_launched(arguments, holders, depth + 1)
    return Reveals.NOTHING


def _of_files(program: str, arguments: list[str], holders: set[str], depth: int) -> Reveals:
    paths = [it for it in arguments if not (it.startswith("-") or it.isdigit() or it == "<")]
    if program in ("grep", "egrep", "rg", "sed", "awk", "jq", "yq", "tr"):
        paths = paths[1:]  # The first is a pattern or a program.
    verdicts = [
        Reveals.ALL
        if path.lower().startswith("env:") and _expands_secret(path, holders, depth)
        else what_file_reveals(path.removesuffix("_FILE"))
        for path in paths
    ]
    most = max(verdicts, default=Reveals.NOTHING)
    return most if all(verdicts) else min(most, Reveals.SOME)


def _of_launched(words: list[str], holders: set[str], depth: int) -> Reveals:
    """Judge the command that a launcher runs, which may begin at any of its first words."""
    for at, word in enumerate(words[:12]):
        if " " in word or word.startswith("$"):
            verdict = _of_line(word, holders, depth)
        else:
            verdict = _of_step(words[at:], holders, _MAX_DEPTH)
        if verdict:
            return verdict
    return Reveals.NOTHING


def _expands_secret(text: str, holders: set[str], depth: int) -> bool:
    names = ("".join(groups) for groups in _VARIABLE.findall(_SUBSTITUTION.sub("", text)))
    return any(name in holders or secret_name(name[-80:]) for name in names) or any(
        _of_line("".join(inner), holders, depth + 1) for inner in _SUBSTITUTION.findall(text)
    )


def _reads_secret_variable(code: str) -> bool:
    return any(secret_name(name[-80:]) for name in _ENVIRONMENT_READ.findall(code))


def _code_prints_secret(code: str) -> bool:
    return any(
        _reads_secret_variable(it) or _GENERATOR.search(it) for it in _PRINTING.findall(code)
    )
