"""Why a file in which no line could be read is not a trace."""

import codecs

HEAD_BYTES = 4096

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def opens_array(first_line: bytes) -> bool:
    text = first_line.removeprefix(codecs.BOM_UTF8).strip()
    return text == b"[" or (text.startswith((b"[{", b"[ {")) and text.endswith(b","))


def may_open_a_line(head: bytes) -> bool:
    """Return whether more bytes could make a record of these."""
    return codecs.BOM_UTF8.startswith(head) or b"{".startswith(
        head.removeprefix(codecs.BOM_UTF8).lstrip()[:1]
    )


def why_not_a_trace(head: bytes, first_problem: str | None) -> str:
    """Return the cause, from the file's first bytes and the fault of its first line."""
    text = head.removeprefix(codecs.BOM_UTF8).lstrip()
    first_line = text.partition(b"\n")[0].rstrip()
    if first_problem is None:
        return "the file is empty"
    if head.startswith(_WIDE_MARKS) or head.startswith((b"{\0", b"\0{")):
        return "the file is UTF-16 or UTF-32 text; save it as UTF-8"
    if b"\0" in head:
        return "the file is binary, not JSON lines"
    if text.lower().startswith(b"<!doctype html"):
        return "the file is a web page; if it is an export, open it in a browser and save its trace"
    if text.startswith(b"[") and text[1:].lstrip()[:1] in (b"{", b"]"):
        return "the file is one JSON array, not JSON lines; `jq -c '.[]'` converts it"
    if first_line == b"{":
        return "the file is indented JSON, not JSON lines; `jq -c .` converts it"
    if b"}\r{" in first_line:  # They are read, unless they add up to more than a line may hold.
        return "the file's lines end in a carriage return alone; save it with LF or CRLF"
    return f"not a trace: no line could be read ({first_problem})"
