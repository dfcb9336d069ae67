"""Secret-shaped strings, built at run time so that none is committed."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(length + seed).choices(alphabet, k=length - 1)) + "7"


def pem(label="RSA PRIVATE KEY", prefix=""):
    body = [noise(64, ALNUM + "+/", seed) for seed in range(4)]
    return f"\n{prefix}".join([f"-----BEGIN {label}-----", *body, f"-----END {label}-----"])


PASSWORD = noise(14)

TOKENS = [
    ("private-key", pem()),
    ("private-key", pem("OPENSSH PRIVATE KEY")),
    ("private-key", pem("PGP PRIVATE KEY BLOCK")),
    ("private-key", pem("PRIVATE KEY", prefix="    12→")),
    ("private-key", pem(prefix="-")),
    ("private-key", pem().replace("\n", "\\n")),
    ("private-key", pem()[:190]),
    ("private-key", "AGE-SECRET-KEY-1" + noise(58, string.ascii_uppercase)),
    ("anthropic-key", "sk-ant-api03-" + noise(95, ALNUM + "-_")),
    ("openrouter-key", "sk-or-v1-" + noise(64, HEX)),
    ("openai-key", "sk-" + noise(48)),
    ("openai-key", "sk-proj-" + noise(120, ALNUM + "-_")),
    ("github-token", "ghp_" + noise(36)),
    ("github-token", "ghs_" + noise(36)),
    ("github-token", f"github_pat_{noise(22)}_{noise(59)}"),
    ("gitlab-token", "glpat-" + noise(20)),
    ("aws-key", "AKIA" + noise(16, string.ascii_uppercase)),
    ("aws-key", "ASIA" + noise(16, string.ascii_uppercase)),
    ("google-key", "AIza" + noise(35)),
    ("google-token", "ya29." + noise(90)),
    ("google-secret", "GOCSPX-" + noise(28)),
    ("slack-token", f"xoxb-{noise(12, string.digits)}-{noise(24)}"),
    ("slack-token", f"xapp-1-{noise(40)}"),
    ("stripe-key", "sk_live_" + noise(24)),
    ("stripe-key", "rk_test_" + noise(99)),
    ("stripe-key", "whsec_" + noise(32)),
    ("npm-token", "npm_" + noise(36)),
    ("pypi-token", "pypi-AgE" + noise(90)),
    ("huggingface-token", "hf_" + noise(34)),
    ("groq-key", "gsk_" + noise(52)),
    ("xai-key", "xai-" + noise(80)),
    ("linear-key", "lin_api_" + noise(40)),
    ("sendgrid-key", f"SG.{noise(22)}.{noise(43)}"),
    ("vault-token", "hvs." + noise(90)),
    ("supabase-token", "sbp_" + noise(40, HEX)),
    ("digitalocean-token", "dop_v1_" + noise(64, HEX)),
    ("shopify-token", "shpat_" + noise(32, HEX)),
    ("docker-token", "dckr_pat_" + noise(27)),
    ("atlassian-token", f"ATATT3{noise(170)}={noise(8, HEX)}"),
    ("databricks-token", "dapi" + noise(32, HEX, seed=1)),
    ("jwt", f"eyJ{noise(33)}.eyJ{noise(60)}.{noise(43)}"),
]
GITHUB_TOKEN = dict(TOKENS)["github-token"]
