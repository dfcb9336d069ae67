from markdown_it import MarkdownIt

from tests.support.exports import export, trace_of
from tests.support.lines import line, prompt, say
from tests.support.places import SAMPLES
from tests.support.runs import sh, steps, turn

HOSTILE = "EVIL ``` ```` ~~~\n```\n# EVIL @someone ![](http://e.example/EVIL) <img EVIL> `\r\x1b[2J"


def summary(path):
    return export(path, format="md")[0].decode()


def test_it_tells_the_agent_the_figures_the_findings_and_the_end():
    text = summary(SAMPLES / "SHOP-219")
    for part in (
        "- **Agent:** `sample agent`",
        "- **Tool calls:** 3 (1 unfinished)",
        "**1. Critical: hang**, event 6, 30 min 11 s lost",
        'waiting for a lock on table "orders"',
        "The agent's process exited before the turn had ended",
        "Redacted: nothing was found.",
    ):
        assert part in text


def test_trace_text_is_only_ever_code(tmp_path):
    about = dict.fromkeys(("title", "agent", "model", "project"), HOSTILE)
    about["export"] = {"slice": HOSTILE, "removed": {HOSTILE: 1}}
    failing = steps(sh(HOSTILE, f"error: {HOSTILE}", 1, name=HOSTILE) for _ in range(5))
    updates = [prompt(HOSTILE, traceviz=about), *failing, say(HOSTILE), line(HOSTILE, HOSTILE)]
    text = summary(trace_of(tmp_path, updates, issue=HOSTILE))
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    leaves = [leaf for token in tokens for leaf in token.children or [token]]
    assert {leaf.type for leaf in leaves if "EVIL" in leaf.content} == {"code_inline", "fence"}
    assert not {"image", "link_open", "html_inline", "html_block"} & {it.type for it in leaves}
    assert leaves[-2].content.startswith("Exported by traceviz")
    assert "\x1b" not in text


def test_it_fits_in_an_issue_however_much_went_wrong(tmp_path):
    long = "😀" * 500
    turns = [
        turn(*(sh(f"run{n} {long}", f"error: {long}\n" * 20, 1, name=f"{n}{long}") for _ in "1234"))
        for n in range(60)
    ]
    text = summary(
        trace_of(tmp_path, [*steps(turns), *steps(sh(long, long, 1) for _ in range(30))])
    )
    assert len(text.encode()) < 65_536
    assert "more, none of them more costly" in text
    assert "### The last 30 events" in text
