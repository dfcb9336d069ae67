"""Sends spans through the official exporter, and explains why any did not arrive."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from http.client import responses
from typing import Any

import requests
from google.protobuf.message import DecodeError
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.trace.export import SpanExportResult

from traceviz.export.options import ExportError
from traceviz.export.otlp.content import cut
from traceviz.export.otlp.encoding import sdk_spans
from traceviz.export.otlp.settings import check_variables, public_name, timeout_s, traces_url
from traceviz.export.otlp.spans import Span
from traceviz.redaction.redactor import Redactor
from traceviz.text import one_line, plural

_log = logging.getLogger("traceviz")

# Its warnings quote URLs and headers, and would reach stderr for want of a handler.
logging.getLogger("opentelemetry").addHandler(logging.NullHandler())

# A request stays under the megabyte that proxies commonly allow.
REQUEST_BYTES = 750_000
# The statuses that OTLP says to try again.
_RETRYABLE = (429, 502, 503, 504)
_REMARK_CHARS = 300
_CREDENTIALS = "put its credentials in OTEL_EXPORTER_OTLP_HEADERS"
_ADDRESS = "give the URL of its OTLP/HTTP receiver"
_ADVICE = {401: _CREDENTIALS, 403: _CREDENTIALS, 404: _ADDRESS, 405: _ADDRESS, 415: _ADDRESS}


class DeliveryError(ExportError):
    """Spans did not arrive. `lost` is how many were rejected, if the others were taken.

    `pause_s` is how long the backend asks to be left alone.
    """

    def __init__(
        self, cause: str, *, retryable: bool = False, lost: int | None = None, pause_s: float = 0
    ) -> None:
        super().__init__(cause)
        self.retryable = retryable
        self.lost = lost
        self.pause_s = pause_s


class _Session(requests.Session):
    """Remembers how the last request went, which the exporter does not tell."""

    outcome: requests.Response | Exception | None = None

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        # Unless it is given here, REQUESTS_CA_BUNDLE overrides the certificate that was chosen.
        options.setdefault("verify", self.verify)
        # Likewise, ~/.netrc would replace the credentials that were given.
        if "authorization" in (options.get("headers") or {}):
            options["auth"] = lambda request: request
        try:
            self.outcome = response = super().request(*arguments, **options)
        except Exception as error:
            self.outcome = error
            raise
        return response


class Backend:
    """A client of one OTLP/HTTP endpoint. Only one thread may use it at a time."""

    def __init__(self, endpoint: str) -> None:
        url = traces_url(endpoint)
        check_variables()
        self.name = public_name(url)
        self._has_warned = False
        self._session = _Session()
        self._exporter = OTLPSpanExporter(url, timeout=timeout_s(), session=self._session)

    def send(self, spans: Sequence[Span]) -> None:
        """Send one batch. It is retried until the timeout, and then `DeliveryError` is raised."""
        self._session.outcome = None
        result = self._exporter.export(sdk_spans(spans))
        outcome: requests.Response | Exception | None = self._session.outcome
        if isinstance(outcome, requests.Response):
            self._check(outcome)
        elif result is not SpanExportResult.SUCCESS:
            raise self._unreached(outcome)

    def close(self) -> None:
        self._exporter.shutdown()  # type: ignore[no-untyped-call]

    def _check(self, response: requests.Response) -> None:
        """Raise on failure. The exporter accepts redirects, login pages and partial successes."""
        code, sort = response.status_code, response.headers.get("content-type", "")
        if code >= 300:
            cause = f"{self.name} answered {code} {responses.get(code, '')}".rstrip()
            advice = _ADDRESS if code < 400 else _ADVICE.get(code, "see its log")
            pause_s = _pause_s(response.headers.get("retry-after", ""))
            raise DeliveryError(f"{cause}; {advice}", retryable=code in _RETRYABLE, pause_s=pause_s)
        if "html" in sort and response.content:
            raise DeliveryError(f"{self.name} answered with a web page; {_ADDRESS}")
        try:
            answer = ExportTraceServiceResponse.FromString(response.content).partial_success
        except DecodeError:
            return
        remark = _quoted(answer.error_message)
        if (lost := answer.rejected_spans) > 0:
            cause = f"{self.name} rejected {plural(lost, 'span')}"
            raise DeliveryError(
                f"{cause}: {remark}" if remark else f"{cause}; see its log", lost=lost
            )
        if remark and not self._has_warned:
            self._has_warned = True
            _log.warning("%s took the spans, with a warning: %s", self.name, remark)

    def _unreached(self, error: Exception | None) -> DeliveryError:
        """Explain a failed connection by its kind alone, since its own text quotes the URL."""
        if isinstance(error, requests.exceptions.SSLError):
            cause = "TLS failed; check the URL and OTEL_EXPORTER_OTLP_CERTIFICATE"
        elif isinstance(error, requests.Timeout):
            cause = "it did not answer in time; check it, or raise OTEL_EXPORTER_OTLP_TIMEOUT"
        else:
            cause = f"{_root_cause(error)}; check that it is running, and speaks OTLP/HTTP there"
        retryable = isinstance(error, requests.RequestException) and not isinstance(
            error, ValueError
        )
        return DeliveryError(f"cannot reach {self.name}: {cause}", retryable=retryable)


def _quoted(remark: str) -> str:
    """Redact and shorten the backend's own words, which may repeat what it was sent."""
    return remark and cut(one_line(Redactor().redact(remark)), _REMARK_CHARS)


def _pause_s(retry_after: str) -> float:
    """Parse a Retry-After header, which holds a number of seconds or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else float(int(retry_after))
    return 0


def _root_cause(error: BaseException | None) -> str:
    while error is not None:
        if isinstance(error, OSError) and isinstance(error.strerror, str):
            return error.strerror.lower()
        error = error.__cause__ or error.__context__
    return "the request failed"
