"""Rules for secrets known by their own form: private keys and providers' tokens."""

from collections.abc import Callable

from traceviz.redaction.heuristics import looks_generated, looks_random
from traceviz.redaction.rule import Rule, pattern_rule

# A token starts a word. Escapes and colour codes end in a letter, but are no part of a word.
_WORD_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2}|\[[0-9;]*[mK])"
_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=]"

_KEY_LABEL = "[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_KEY_END = f"-{{5,}}END{_KEY_LABEL}"
# It never passes the next marker, so a text full of markers is still read only once.
_KEY_INTERIOR = "(?:-{0,4}[^-])*"
_KEY_BODIES = (
    rf"[A-Za-z0-9+/=\s\\]{{8,}}{_KEY_END}",
    # With headers, line numbers, quotes or diff marks among its lines.
    f"{_KEY_INTERIOR}{_BASE64}{{40}}{_KEY_INTERIOR}{_KEY_END}",
    # Cut off before its end.
    f"(?:-?[^-]){{0,100}}?{_BASE64}{{40,}}(?:(?s:.){{1,16}}?{_BASE64}{{20,}})*",
)


def _token(kind: str, keywords: str, form: str, accept: Callable[[bytes], bool] = bool) -> Rule:
    return pattern_rule(kind, keywords, f"{_WORD_START}({form})", accept)


def _is_openai_key(token: bytes) -> bool:
    """Tell a key from a hyphenated name that starts with `sk-`, whose words are short."""
    named = token.startswith((b"sk-proj-", b"sk-svcacct-", b"sk-admin-"))
    longest_word = max(map(len, token.split(b"-")))
    return named or longest_word >= 20 or (not token.islower() and looks_generated(token))


FORMAT_RULES = (
    pattern_rule(
        "private-key", "-----begin", f"(-----BEGIN{_KEY_LABEL}(?:{'|'.join(_KEY_BODIES)}))"
    ),
    _token("private-key", "age-secret-key-", "AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    _token("anthropic-key", "sk-ant-", f"sk-ant-{_URL_SAFE}{{20,}}"),
    _token("openrouter-key", "sk-or-", f"sk-or-v1-{_ALNUM}{{32,}}"),
    _token("openai-key", "sk-", f"sk-{_URL_SAFE}{{20,}}", _is_openai_key),
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", f"gh[pousr]_{_ALNUM}{{30,}}"),
    _token("github-token", "github_pat_", rf"github_pat_{_ALNUM}{{20}}\w{{2,}}"),
    _token("gitlab-token", "glpat- glrt- gldt-", f"gl(?:pat|rt|dt)-{_URL_SAFE}{{20,}}"),
    _token("aws-key", "akia asia abia acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    _token("google-key", "aiza", f"AIza{_URL_SAFE}{{35,}}"),
    _token("google-token", "ya29.", rf"ya29\.(?:[a-z]\.)?{_URL_SAFE}{{20,}}"),
    _token("google-secret", "gocspx-", f"GOCSPX-{_URL_SAFE}{{20,}}"),
    _token(
        "slack-token",
        "xox xapp-",
        rf"(?:(?:xoxe\.)?xox[abceprsd]|xapp)-{_URL_SAFE}{{10,}}",
        looks_generated,
    ),
    pattern_rule(
        "slack-webhook",
        "hooks.slack.com/",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})",
    ),
    _token(
        "stripe-key",
        "k_live_ k_test_ whsec_",
        f"(?:[sr]k_(?:live|test)|whsec)_{_ALNUM}{{16,}}",
    ),
    _token("npm-token", "npm_", f"npm_{_ALNUM}{{36,}}"),
    _token("pypi-token", "pypi-age", f"pypi-AgE{_URL_SAFE}{{50,}}"),
    _token("huggingface-token", "hf_", f"hf_{_ALNUM}{{34,}}"),
    _token("groq-key", "gsk_", f"gsk_{_ALNUM}{{48,}}"),
    _token("xai-key", "xai-", f"xai-{_ALNUM}{{60,}}"),
    _token("linear-key", "lin_api_", f"lin_api_{_ALNUM}{{32,}}"),
    _token("sendgrid-key", "sg.", rf"SG\.{_URL_SAFE}{{22}}\.{_URL_SAFE}{{43,}}"),
    _token("vault-token", "hvs. hvb. hvr.", rf"hv[sbr]\.{_URL_SAFE}{{18,}}", looks_random),
    _token("supabase-token", "sbp_", f"sbp_(?:[a-z0-9]{{2,5}}_)?{_ALNUM}{{18,}}", looks_random),
    _token("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", f"do[por]_v1_{_ALNUM}{{18,}}"),
    _token("shopify-token", "shpat_ shpca_ shppa_ shpss_", f"shp(?:at|ca|pa|ss)_{_ALNUM}{{18,}}"),
    _token("docker-token", "dckr_pat_ dckr_oat_", f"dckr_[po]at_{_URL_SAFE}{{18,}}"),
    _token("atlassian-token", "atatt3", f"ATATT3{_URL_SAFE}{{18,}}(?:={_ALNUM}*)?"),
    _token("databricks-token", "dapi", r"dapi[0-9a-f]{32,}(?:-\d+)?"),
    pattern_rule(
        "discord-webhook",
        "/webhooks/",
        rf"discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/({_URL_SAFE}{{16,}})",
        looks_generated,
    ),
    pattern_rule(
        "telegram-token",
        "api.telegram.org/",
        rf"api\.telegram\.org/(?:file/)?bot((?:\d+(?::|%3[Aa]))?{_URL_SAFE}{{16,}})",
        looks_generated,
    ),
    _token("telegram-token", ":aa", rf"\d{{8,12}}:AA{_URL_SAFE}{{30,}}", looks_generated),
    _token("supabase-token", "sb_secret_", f"sb_secret_{_URL_SAFE}{{18,}}", looks_generated),
    _token("jwt", "eyj", rf"eyJ{_URL_SAFE}{{8,}}\.{_URL_SAFE}{{2,}}\.(?:\.?{_URL_SAFE})*"),
)
