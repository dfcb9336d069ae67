"""The type check believes types/, so these hold it to the templates and to what Python writes."""

import base64
import gzip
import io
import json
import re
from typing import get_args

import msgspec
import pytest
from websockets.sync.client import connect

from tests.browser.runs import stuck
from tests.support.lines import encode
from tests.support.processes import PATIENCE_S, Server
from traceviz.export.options import Options, no_progress
from traceviz.export.page.blocks import Entry
from traceviz.export.page.document import write_page
from traceviz.export.page.viewer import packed_viewer
from traceviz.model.diagnosis import Severity
from traceviz.model.events import Kind
from traceviz.model.updates import Status
from traceviz.render.assets import STATIC
from traceviz.render.pages import render_page
from traceviz.run import Run

TYPES = "".join(path.read_text("utf-8") for path in (STATIC.parent / "types").glob("*.d.ts"))
ELEMENTS = {
    "a": "HTMLAnchorElement",
    "button": "HTMLButtonElement",
    "details": "HTMLDetailsElement",
    "dialog": "HTMLDialogElement",
    "input": "HTMLInputElement",
    "progress": "HTMLProgressElement",
    "select": "HTMLSelectElement",
    "template": "HTMLTemplateElement",
}


def fields(interface):
    """Each one's type, as written."""
    body = re.search(rf"^interface {interface} {{\n(.*?)^}}", TYPES, re.MULTILINE | re.DOTALL)[1]
    return dict(re.findall(r"^  (\w+): (.*);$", body, re.MULTILINE))


def parts(html):
    found = re.findall(r'<(\w+)[^<>]* data-part="(\w+)"', html)
    return {name: ELEMENTS.get(tag, "HTMLElement") for tag, name in found}


def assert_fits(interface, value):
    for name, declared in fields(interface).items():
        assert name in value, f"{interface}.{name} is not sent"
        if f"\ninterface {declared} " in TYPES:
            assert_fits(declared, value[name])
        elif value[name] is None:
            assert declared.endswith("| null"), f"{interface}.{name} may be null"


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "traces" / "T-1" / "trace.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(encode(stuck(), "T-1"))
    return path


def test_the_parts_are_those_of_the_templates():
    _, front, usage, lessons, served = render_page().split("<template id=")
    exported = json.loads(packed_viewer())["html"]
    assert parts(front) == fields("ListParts") | fields("HistoryParts")
    assert parts(usage) == parts(lessons) == fields("ReportParts") | fields("HistoryParts")
    assert parts(served) == fields("RunParts") | fields("ServedParts")
    assert parts(exported) == fields("RunParts") | fields("ExportedParts")


@pytest.mark.parametrize(
    ("name", "words"), [("Kind", Kind), ("Status", Status), ("Severity", Severity)]
)
def test_the_words_are_pythons(name, words):
    declared = re.search(rf"^type {name} =([^;]*);", TYPES, re.MULTILINE)[1]
    assert set(re.findall(r'"(\w+)"', declared)) == set(get_args(words))


def test_the_server_sends_the_declared_messages(trace, home):
    interfaces = ("RowsMessage", "AttentionMessage", "ListMessage", "ActivityMessage")
    awaited = {json.loads(fields(name)["type"]): name for name in interfaces}
    awaited["diagnosis"] = "Diagnosis"
    server = Server("serve", trace.parents[1], env=home)
    try:
        with connect(f"{server.url.replace('http', 'ws')}/ws?client=page", proxy=None) as socket:
            socket.send(json.dumps({"type": "watch", "issueId": "T-1", "diagnosis": True}))
            for view in ("attention", "list", "activity"):
                socket.send(json.dumps({"type": view}))
            known = {*awaited, "missing"}
            while awaited:
                message = json.loads(socket.recv(PATIENCE_S))
                assert message["type"] in known
                if interface := awaited.pop(message["type"], None):
                    assert_fits(interface, message)
    finally:
        server.stop()


def test_an_export_holds_what_is_declared(trace):
    page = io.BytesIO()
    write_page(Run.open(trace), page, no_progress)
    packed = re.search(rb'class="index">(.*?)<', page.getvalue())[1]
    index = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert_fits("ExportIndex", index)
    assert_fits("Finding", index["diagnosis"]["findings"][0])
    names = [name.lower() for name in fields("Entry")]
    assert names == [name.replace("_", "") for name in Entry.__struct_fields__]
    assert set(fields("ExportOptions")) <= set(msgspec.to_builtins(Options()))


def test_an_export_carries_no_types():
    modules = json.loads(packed_viewer())["modules"]
    assert "run/page.js" in modules
    assert [name for name, code in modules.items() if "/**" in code] == []
