import pytest

from tests.support.lines import call, encode, notify, result, say
from tests.support.parsing import bodies_of, feed
from traceviz.render import templates
from traceviz.render.opened_rows import render_body
from traceviz.render.rows import render_row
from traceviz.render.sections import sections_of


def last_event(*updates):
    data = encode(updates)
    parser = feed(data)
    return parser.timeline.rows.all[-1], bodies_of(parser, data)


def image_html(mime_type, data):
    image = {"type": "image", "mimeType": mime_type, "data": data}
    return render_body(*last_event(notify("agent_message_chunk", content=image)))


def test_an_image_is_embedded():
    assert 'src="data:image/png;base64,AAAA"' in image_html("image/png", "AAAA")


@pytest.mark.parametrize(
    ("mime_type", "data"),
    [("image/svg+xml", "AAAA"), ('image/png" onerror="', "AAAA"), ("image/png", "A")],
)
def test_an_unsafe_or_broken_image_is_announced(mime_type, data):
    html = image_html(mime_type, data)
    assert "<img" not in html
    assert "is not shown" in html


def test_an_image_past_the_limit_is_announced(monkeypatch):
    monkeypatch.setattr(templates, "MAX_IMAGE_BYTES", 2)
    assert "is not shown" in image_html("image/png", "AAAA")


@pytest.mark.parametrize(
    ("tool_input", "shown"),
    [
        ({"command": "ls", "timeout": 5}, [("Input", "fields"), ("Command", "code")]),
        ({"prompt": "one\ntwo", "model": "m"}, [("Input", "fields"), ("prompt", "code")]),
        ({"where": {"id": 1}}, [("Input", "code")]),
        ([1, 2], [("Input", "code")]),
    ],
)
def test_input_takes_the_least_room_that_shows_it(tool_input, shown):
    event, bodies = last_event(call("a", rawInput=tool_input))
    assert [(each.title, each.kind) for each in sections_of(event, bodies.of(event))] == shown


def test_json_output_is_made_pretty():
    event, bodies = last_event(call("a"), result("a", '{"a":1}'))
    assert sections_of(event, bodies.of(event))[-1].text == '{\n  "a": 1\n}'


def test_prose_after_a_cut_code_block_is_still_prose():
    html = render_body(*last_event(say("```\n" + "code\n" * 500 + "```\n\n**After**")))
    assert "<strong>After</strong>" in html


def test_a_preview_is_one_line_with_nothing_to_click():
    html = render_row(*last_event(say("# Title\n\nSee `x` at <https://example.org>")))
    assert "Title · See <code>x</code>" in html
    assert "<a " not in html


def test_a_message_of_white_space_says_that_it_has_no_text():
    assert "No text" in render_row(*last_event(say("\n\n")))


@pytest.mark.parametrize(("waited", "is_shown"), [(True, False), (False, True)])
def test_a_refusals_reason_is_in_its_row_only_if_no_person_was_asked(waited, is_shown):
    asking = call("a") | {"traceviz": {"wait": {"callId": "a", "reason": "permission"}}}
    refusal = result("a", "Not allowed", "failed") | {"traceviz": {"refused": True}}
    html = render_row(*last_event(call("a"), *[asking] * waited, refusal))
    assert ("Not allowed" in html) == is_shown


def test_a_refusal_in_the_agent_s_stock_words_is_only_marked():
    stock = result("a", "The user doesn't want to proceed with this tool use.", "failed")
    html = render_row(*last_event(call("a"), stock | {"traceviz": {"refused": True}}))
    assert (">refused<" in html, 'class="error' in html) == (True, False)
