"""What the user typed to put the agent right, a sentence at a time."""

import re
from collections.abc import Iterator, Mapping, Sequence

from traceviz.analysis.conversation import language
from traceviz.analysis.conversation.tracker import LIKELY, Judgement
from traceviz.analysis.work_log import Attempt, Entry
from traceviz.history.lessons.find.found import Found
from traceviz.history.lessons.find.masking import cleaned, masked
from traceviz.model.events import Event

# What comes after these is more likely pasted than typed.
_SENTENCES = 4
_SENTENCE_CHARS = 200
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|[.!?](?=\S))+[.!?。！？]?")
# A sentence that lays down a rule counts even where the run shows no other sign of a correction.
_RULE = re.compile(
    r"(?:^|[,;:—-] |\b(?:please|you|we|and|but) )(?:no[,.]|don'?t|do not|never|always|stop|avoid)\W"
    r"|\binstead of\b|, not \w|\b(?:remember to|you forgot|i (?:said|told you))\b"
)
_SURE_SIGNS = {"refusal", "interrupt", "undoes", "ownsFault", "concedes"}
_PASTED = re.compile(r"^[>{\[$+|#<]|\.\w+:\d+")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_][^\W\u3040-\u9fff]*(?:'\w+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
# Words that say nothing of what a correction is about.
_FILLER = re.compile(
    r"\w+'\w+|an?|the|this|that|th[eo]se|its?|i|we|you|me|us|my|y?our|they|them|there|here|is|are"
    r"|was|were|be|been|am|do|does|did|dont|ha(?:s|ve|d)|can|[cw]ould|should|will|must|to|of|in|on"
    r"|at|by|for|from|with|as|and|or|but|if|so|then|than|no|not|never|always|stop|avoid|instead"
    r"|please|just|also|again|still|now|yes|yeah|ok(?:ay)?|hm+|u[hm]+|wait|actually|really|maybe"
    r"|wh(?:at|y|en|ere|ich|o)|how|all|any|some|one|more|too|about|said|told|remember|forgot"
    r"|think|like|need|want|let|lets|make|get|go|see|try|sure|right|wrong|thing|things|sorry"
)


def corrections(entries: Sequence[Entry], judged: Mapping[Event, Judgement]) -> Iterator[Found]:
    """Yield each sentence that corrects the agent. A session's opening prompt corrects nothing."""
    has_begun = False
    for entry in entries:
        event = entry.event
        if isinstance(entry, Attempt) or event.name == "agent":
            has_begun = True
        elif event in judged or (has_begun and _RULE.search(language.plain(entry.text))):
            yield from _sentences(cleaned(entry.text, event), event, judged.get(event))


def _sentences(text: str, event: Event, judgement: Judgement | None) -> Iterator[Found]:
    sentences = [it.strip() for it in _SENTENCE.findall(language.CODE_BLOCK.sub("\n", text))]
    span = _rework(judgement) if judgement else None
    # Its wording need not object, and may be in any language, if what happened leaves no doubt.
    signs = judgement.signs if judgement and judgement.likelihood >= LIKELY else set()
    is_sure = len(text) <= _SENTENCE_CHARS and not signs.isdisjoint(_SURE_SIGNS)
    for sentence in sentences[:_SENTENCES]:
        if len(sentence) > _SENTENCE_CHARS or _PASTED.search(sentence):
            continue
        words, plain = _words_of(sentence), language.plain(sentence)
        if words and _RULE.search(plain):
            yield Found("correction", " ".join(words), event, sentence, span=span)
        elif judgement and len(words) > 1:
            if language.FAILURE.search(plain):
                yield Found("reported_failure", " ".join(words), event, sentence, span=span)
            elif is_sure or (language.OBJECTION.search(plain) and not plain.endswith("?")):
                yield Found("correction", " ".join(words), event, sentence, span=span)


def _words_of(sentence: str) -> list[str]:
    """Return the stems of the words that carry its meaning."""
    words = _WORD.findall(masked(sentence).casefold().replace("’", "'"))
    return sorted({_ENDING.sub("", word) for word in words if not _FILLER.fullmatch(word)})


def _rework(judgement: Judgement) -> tuple[Event, Event] | None:
    exchange = judgement.exchange
    end = exchange.rework or exchange.first_edit or exchange.first_reply
    return (exchange.message.event, end.event) if end else None
