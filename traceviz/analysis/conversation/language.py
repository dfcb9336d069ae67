"""What a message says, going by common English words. The rules use this only to back structure."""

import re
from typing import Any

import re2

from traceviz.text import mend

_HEAD_CHARS = 600


def _words(*alternatives: str) -> Any:
    """Match any of these as whole words, as group 1, in text that `plain` has prepared."""
    return re2.compile(rf"(?:^|[^\w-])({'|'.join(alternatives)})\b")


CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_NOT = r"(?:\w+n'?t|not|never|no longer)"

# What a user says.
FAILURE = _words(
    r"fail\w*|fatal|denied|errors?|broken?|breaks|crash\w*|panic\w*|bugs?|regress\w*|wrong|incorrect|missing",
    rf"{_NOT} (?:\w+ )?(?:work|show|see|seem|compil|build|run|pass|right|there|fix|happen)\w*",
)
PERSISTS = _words(r"still|again|same|anymore")
OBJECTION = _words(
    r"no|nope|nah|wait|stop|hang on|hold on|instead|rather|revert|undo|actually|but|though",
    r"don'?t|do not|shouldn'?t|not what|didn'?t",
)
DOUBT = _words(
    r"why|(?:you|we|not) sure|really|hm+|huh|u+h+|u+m+|e+r+m*|i thought",
    r"(?:isn|aren|wasn|doesn|don|didn|won|wouldn|shouldn|can)'?t (?:it|we|you|that|this|the|there)",
    r"(?:did|do|does|have|are|is|will|should) (?:we|you|it|this|that)",
)
ADDRESSES_AGENT = _words(r"your|you(?:'re|'ve| \w+ed| said| did\w*| were| are| just| have)")
EXPECTATION = _words(
    r"expect(?:ed|ing)?|meant|supposed|i (?:said|asked|told|wanted)|should(?: have| be|'ve)"
)
ASSENT = re.compile(
    r"\W*(?:y(?:es|ep|up|eah)?|ok(?:ay)?|sure|great|good|nice|cool|perfect|thanks|do it|go"
    r"|continue|proceed|next|now|let'?s|option|\d+)\b"
)
PROPOSAL = _words(
    r"maybe|perhaps|what if|what about|how about|wonder\w*|prefer\w*|i'd like|thoughts|i guess",
    r"(?:should|could|can|shall) we|we (?:could|might)",
)
# It opens by asking for something more, so a word such as "error" in it reports nothing.
NEW_WORK = re.compile(
    r"\W*(?:(?:ok|okay|thanks|great|now|next|and|also|please|let's|(?:can|could) (?:you|we))\W+)*"
    r"(?:add|implement|create|write|document|log|handle|support) "
)
TEST_FIRST = _words(r"tdd|test[- ](?:first|driven)|tests?(?: \w+){0,4} first|a failing test")
_CLAUSE_END = re.compile(r"[.!?;]\s|[\n。、]|, (?:just|but|so)\b")
_FORBIDS_WHAT_FOLLOWS = re.compile(
    r"\b(?:(?:don'?t|do not)(?! (?:need|like|care|think|know|want (?!you|to)))"
    r"|never|without|avoid|(?:must|should)(?: not|n't)|instead of|rather than)\b"
    r"|(?:\bno|\bnot|n't) (?:to )?$"
)
_FORBIDS = re.compile(r"\b(?:nicht|nie|niemals|kein\w*|ohne)\b|ないで|せず|禁止")

# What an agent says.
CONCEDES = _words(
    r"(?:you're|you are|user is|they're|they are) (?:\w+ )?(?:right|correct)",
    r"(?:good|great|nice|fair|valid|excellent) (?:catch|point|call)",
    r"^\W*(?:right|true|agreed) ?[,.:—-]\W*\w+",
)
OWNS_FAULT = _words(
    r"sorry|apolog\w+|oops|my (?:mistake|bad|error|fault|oversight)",
    r"i(?: was| am|'m|'ve| have| had)? (?:\w+ly )?(?:wrong|mistaken|confus\w+|missed|forgot\w*"
    r"|broke|assum\w+|mis\w+(?:ed|ood|ead)|over-?\w+ed|introduced|accidentally"
    r"|made an? (?:\w+ )?(?:mistake|error))",
    r"i (?:should|shouldn't|should not) have|i (?:didn't|did not|never|haven't)",
    r"my (?:\w+ )?(?:fix|changes?|edit|code|test|assumption|analysis|implementation|approach)",
)
DIAGNOSES = _words(
    r"(?:the|real|actual) (?:issue|problem|bug|cause)|i see|found (?:it|the)",
    r"that's (?:a|the) \w*\s?bug",
)
INVESTIGATES = _words(r"investigat\w+|debug\w*|verify|re-?check|double-check|trace|dig")
PRAISES = _words(r"(?:good|great|fair|excellent) question")
_SUCCESS = _words(
    r"(?:tests?|checks?|lint\w*|build|everything|ci)(?: \w+){0,3} (?:pass\w*|green|clean)",
    r"all (?:\w+ )?(?:pass\w*|green|set|good)",
    r"done|fixed|resolved|implemented|complete[d]?",
    r"(?:now|should(?: now)?) (?:work|pass)\w*|works(?: now| correctly)?",
    r"is (?:now )?(?:ready|working)|the fix",
)
PASSING = _words(r"pass(?:es|ed|ing)?|green")
EVERYTHING = _words(r"all|every\w*")
EXPECTS_FAILURE = _words(
    r"(?:will|should|expected to|meant to) fail|fails? as (?:expected|intended)"
)
ADMITS_FAILURE = _words(
    r"still (?:fail\w*|red|broken)|(?:is|are|stays?|remains?) (?:red|failing)",
    r"(?:[1-9]\d*|one|two|three|it) (?:tests? )?(?:fails?|failing)",
)
_UNSURE = _words(
    rf"{_NOT}|if|once|when|until|whether|unless|before|let me|let's|i'll|need to|to be|no",
    r"unable|tried to|trying to|only \d+",
)
EXCUSE = _words(r"pre-?existing|unrelated|not related|already (?:failing|broken)|flak[ey]\w*")
_HEDGED = re.compile(r"\?$|, but |\bthe fix would ")
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\S))+[.!?]?")


def plain(text: str, chars: int = _HEAD_CHARS) -> str:
    """Return the start of a message's prose, in lower case and without its blocks of code."""
    return mend(CODE_BLOCK.sub(" ", text[: 8 * chars])[:chars]).lower().replace("’", "'")


def asks_for(request: str, deed: re.Pattern[str]) -> bool:
    """Return whether a message, prepared by `plain`, names a deed other than to forbid it."""
    return any(
        (found := deed.search(clause))
        and not _FORBIDS_WHAT_FOLLOWS.search(clause[: found.start()])
        and not _FORBIDS.search(clause)
        for clause in _CLAUSE_END.split(request)
    )


def claim_in(reply: str) -> str | None:
    """Return the first sentence in which a reply says that the work is done, fixed or passing."""
    prose = mend(CODE_BLOCK.sub(" ", reply[:3000]))
    if not _SUCCESS.search(prose.lower()):
        return None
    for found in _SENTENCE.finditer(prose):
        sentence = found[0].lower().replace("’", "'")
        said = _SUCCESS.search(sentence)
        if said and not (_HEDGED.search(sentence) or _UNSURE.search(sentence[: said.end()])):
            return found[0].strip(" *#-")
    return None
