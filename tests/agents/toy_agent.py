"""A whole agent in one file. `python -m tests.agents.toy_agent` is traceviz with it registered."""

from msgspec import Struct

from traceviz.__main__ import main
from traceviz.agents import registry
from traceviz.agents.agent import Agent, Head
from traceviz.agents.json_lines import RecordReader, Time
from traceviz.agents.transcript import TranscriptDecoder
from traceviz.model.requests import Usage
from traceviz.model.updates import Call, Info, Spent


class Line(Struct):
    toy: str
    at: Time
    text: str = ""
    tokens: int = 0


class ToyDecoder(TranscriptDecoder[Line]):
    _reader = RecordReader(Line, lambda record: record)

    def _read(self, line, raw, start, stop):
        at = start, stop, line.at, "chat"
        if line.toy == "hello":
            self._tell(at, issue_id=line.text, agent="Toy")
        elif line.toy == "ask":
            self._start_turn(at)
            self._say(at, "user", line.text, None)
        elif line.toy == "run":
            command = {"command": line.text}
            self._out.append(Call(*at, str(start), True, "failed", None, "execute", "sh", command))
        else:
            self._say(at, "agent", line.text, None)
            self._out.append(Spent(*at, Usage(line.tokens)))


class Toy(Agent):
    name = short_name = "toy"
    decoder = ToyDecoder
    home_variable = "TOY_HOME"
    default_homes = ("~/.toy",)
    run_folders = ("chats",)

    def recognise(self, record):
        return Info(0, 0, None, None) if "toy" in record else None

    def head(self, records, file_name):
        return Head(next(records)["text"])


AGENT = Toy()

if __name__ == "__main__":
    registry.MODULES.append("tests.agents.toy_agent")
    main()
