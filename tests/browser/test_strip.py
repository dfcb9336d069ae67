"""The strip's time scale: gaps are squeezed, and a run with no times goes by order."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.runs import ran, rounds, steps, turn
from tests.support.lines import call, result

HOUR = 3600


def with_a_night():
    """Two equal spells of work with 20 hours between, so that the gap is in the middle."""
    return turn(*steps(0, 50), 20 * HOUR, *steps(50, 100))


def share_of(viewer, selector):
    """Where an element begins on the strip, from 0 to 1."""
    strip, box = (viewer.page.locator(it).first.bounding_box() for it in (".strip", selector))
    return (box["x"] - strip["x"]) / strip["width"]


def click(viewer, share):
    viewer.drag(viewer.page.locator(".strip"), (share, 0.3), (share, 0.3))


def test_a_gap_is_narrow_and_labelled_and_a_click_lands_in_the_work(open_trace):
    viewer = open_trace(with_a_night())
    gap = viewer.page.locator(".gaps > *")
    expect(gap).to_have_text(["20 h"])
    # In one step, since a redraw replaces the element.
    assert 0 < viewer.page.evaluate("document.querySelector('.gaps > *').offsetWidth") < 60
    labels = viewer.page.locator(".axis > *").all_text_contents()
    assert (labels[0], labels[-1]) == ("Mar 2 09:00", "05:03:21")
    assert "Mar 3 05:01" in labels
    click(viewer, 0.24)
    expect(viewer.selected).to_contain_text(re.compile("step 2[45]"))
    click(viewer, 0.76)
    expect(viewer.selected).to_contain_text(re.compile("step 7[45]"))


def test_a_range_and_the_playhead_stay_where_they_are_put(open_trace):
    viewer = open_trace(with_a_night())
    viewer.drag(viewer.page.locator(".strip"), (0.4, 0.3), (0.6, 0.3))
    expect(viewer.commands.first).to_have_text(re.compile("step 4[01]"))
    expect(viewer.commands.last).to_have_text(re.compile("step 5[789]"))
    assert share_of(viewer, ".strip .range") == pytest.approx(0.4, abs=0.005)
    viewer.press("Escape")
    viewer.button("Replay").click()
    click(viewer, 0.76)
    expect(viewer.commands.last).to_have_text(re.compile("step 7[45]"))
    assert share_of(viewer, ".playhead") == pytest.approx(0.76, abs=0.005)
    assert int(viewer.page.get_by_role("slider").input_value()) == pytest.approx(7600, abs=50)


def test_a_flag_stands_under_its_events(open_trace):
    viewer = open_trace(turn(*steps(0, 30), 20 * HOUR, *rounds(0, 20)))
    assert share_of(viewer, '.flags [title^="Loop"]') == pytest.approx(0.53, abs=0.03)


def test_a_long_call_is_told_from_idle_time(open_trace):
    slow, hung = (call("a"), 100, result("a")), (call("b"), 2 * HOUR, result("b"))
    viewer = open_trace(turn(*slow, *hung, 600, *ran("ls")))
    marks = viewer.page.locator(".gaps > *")
    expect(marks).to_have_text(["2 h", "10 min"])
    expect(marks.first).to_have_attribute("title", re.compile("^A call ran"))
    expect(marks.last).to_have_attribute("title", re.compile("^Idle for 10 min"))


def oldest_codex():
    """Only its first line has a time."""
    head = {"id": "0199aaaa-0000-7000-8000-000000000001", "timestamp": "2025-08-01T09:00:00Z"}
    asked = [{"type": "input_text", "text": "Fix it"}]
    lines = [head | {"instructions": None}, {"type": "message", "role": "user", "content": asked}]
    for n in range(20):
        arguments = json.dumps({"command": ["bash", "-lc", f"step {n}"]})
        lines += (
            {"record_type": "state"},
            {"type": "function_call", "name": "shell", "arguments": arguments, "call_id": f"c{n}"},
            {"type": "function_call_output", "call_id": f"c{n}", "output": "ok"},
        )
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def atif_without_times():
    lines = [{"step_id": 1, "source": "user", "message": "Fix it"}]
    for n in range(20):
        made = {"tool_call_id": f"c{n}", "function_name": "bash"}
        lines.append(
            {"step_id": n + 2, "source": "agent", "message": ""}
            | {"tool_calls": [made | {"arguments": {"command": f"step {n}"}}]}
            | {"observation": {"results": [{"source_call_id": f"c{n}", "content": "ok"}]}}
        )
    head = {"schema_version": "ATIF-v1.5", "session_id": "s", "agent": {"name": "made-up"}}
    return f"{json.dumps(head | {'steps': lines})}\n".encode()


def test_the_oldest_codex_layout_goes_by_order(open_trace):
    assert_goes_by_order(open_trace(oldest_codex()))


def test_atif_without_times_goes_by_order(embed_trace):
    assert_goes_by_order(embed_trace(atif_without_times()))


def assert_goes_by_order(viewer):
    """The strip, a range and a replay all do."""
    expect(viewer.page.locator(".axis > *").first).to_have_text("event 0")
    click(viewer, 0.5)
    expect(viewer.selected).to_contain_text(re.compile("step (8|9)"))
    viewer.drag(viewer.page.locator(".strip"), (0.8, 0.3), (0.999, 0.3))
    expect(viewer.commands.first).to_have_text(re.compile("step 1[56]"))
    expect(viewer.page.locator(".narrowed")).to_contain_text(re.compile(r"from event 1\d"))
    viewer.press("Escape", "g")
    viewer.button("Replay").click()
    viewer.press(".", ".", ".")
    expect(viewer.commands).to_have_text(["step 0", "step 1"])
    expect(viewer.page.locator('[data-part="moment"]')).to_have_text("event 3")
    viewer.choose("Replay speed", "64×")
    viewer.button("Play").click()
    expect(viewer.figure("Tool calls")).to_have_text("20")
