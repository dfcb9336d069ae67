"""Checks the endpoint and the `OTEL_EXPORTER_OTLP_*` variables, before anything is sent.

The official exporter reads the variables itself, but passes over a bad one. No message here
quotes a URL or a header, since either can hold a credential.
"""

import math
import os
from urllib.parse import urlsplit

from opentelemetry.util.re import parse_env_headers

from traceviz.export.options import ExportError

_DEFAULT_TIMEOUT_S = 10.0
# The standard counts milliseconds and Python's exporter seconds, so both are in use.
_LEAST_MILLISECONDS = 100
_CHOICES = {"PROTOCOL": ("http/protobuf",), "COMPRESSION": ("none", "gzip", "deflate")}


def traces_url(endpoint: str) -> str:
    """Return the URL to post spans to, from a base URL or a full one."""
    try:
        parts = urlsplit(endpoint.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ExportError("the endpoint must be an HTTP URL, such as http://localhost:4318")
    path = parts.path.rstrip("/")
    return parts._replace(path=path if path.endswith("/traces") else f"{path}/v1/traces").geturl()


def public_name(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def check_variables() -> None:
    for setting, choices in _CHOICES.items():
        name, value = _variable(setting)
        if value and value.lower() not in choices:
            raise ExportError(f"{name}={value} is not supported; use {' or '.join(choices)}")
    for setting in ("CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"):
        name, value = _variable(setting)
        if value and not os.path.exists(value):
            raise ExportError(f"{name} must be the path of a file that exists")
    name, value = _variable("CLIENT_KEY")
    if value and not _variable("CLIENT_CERTIFICATE")[1]:
        raise ExportError(f"{name} is of no use without OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE")
    name, value = _variable("HEADERS")
    for header in filter(str.strip, value.split(",")):
        parsed = parse_env_headers(header, liberal=True)
        if not parsed or not all(text.isascii() and text.isprintable() for text in parsed.values()):
            raise ExportError(f"{name} must be name=value pairs, with commas between them")


def timeout_s() -> float:
    name, value = _variable("TIMEOUT")
    try:
        number = float(value or _DEFAULT_TIMEOUT_S)
    except ValueError:
        number = math.nan
    if not 0 <= number < 2**31:
        raise ExportError(f"{name} must be a number of milliseconds")
    # Zero means no limit.
    return (number or 2**31) / 1000 if not 0 < number < _LEAST_MILLISECONDS else number


def _variable(setting: str) -> tuple[str, str]:
    """Return the name and value of a setting's variable for traces, or else its general one."""
    name = f"OTEL_EXPORTER_OTLP_TRACES_{setting}"
    if not os.environ.get(name):
        name = f"OTEL_EXPORTER_OTLP_{setting}"
    return name, os.environ.get(name, "").strip()
