"""Records one JSON-RPC connection. Only known methods are written: others may hold secrets."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from traceviz.capture.acp.credentials import credentials_in
from traceviz.capture.acp.frames import Stream
from traceviz.capture.acp.json_values import (
    BoundedDict,
    Json,
    as_id,
    as_object,
    as_objects,
    as_text,
    error_text,
)
from traceviz.capture.acp.routing import SessionWriter, TraceRouter
from traceviz.capture.acp.services import SERVICES, OnResult
from traceviz.capture.acp.session import Session
from traceviz.capture.losses import log

MAX_OPEN_REQUESTS = 4096

_OPENING = ("session/new", "session/fork", "session/load", "session/resume")
_SETTING = ("session/set_mode", "session/set_model", "session/set_config_option")
_CLOSING = ("session/close", "session/delete")
_ORGANISING = ("session/set_title", "session/archive", "session/unarchive")
_METHOD_NOT_FOUND = -32601


class _Request(NamedTuple):
    method: str
    session_id: str
    on_result: OnResult | None = None
    # In place of `on_result`, for a request whose errors are its own business.
    on_answer: Callable[[Json, object], None] | None = None


class Connection:
    """Pairs requests with their answers, and passes each to its session.

    Both sides number their requests, so an answer is matched by direction and id.
    """

    def __init__(self, router: TraceRouter) -> None:
        self._router = router
        self._process = SessionWriter(router)
        self._version = 1
        self._sessions: dict[str, Session] = {}
        self._requests: BoundedDict[tuple[Stream, object], _Request] = BoundedDict(
            MAX_OPEN_REQUESTS
        )
        self._could_not_open = False
        self._causes_logged: set[str] = set()

    def on_message(self, sender: Stream, message: Json) -> None:
        method, params = as_text(message.get("method")), as_object(message.get("params"))
        if not method:
            self._answered(sender, message)
        elif method == "session/update" and sender is Stream.AGENT:
            self._update(params)
        else:
            read = self._from_client if sender is Stream.CLIENT else self._from_agent
            request = read(_Request(method, as_id(params.get("sessionId"))), params)
            if "id" in message:
                self._requests[sender, message["id"]] = request

    def on_text(self, sender: Stream, line: str) -> None:
        """Record a line that is not JSON, unless it is the client's, which may hold secrets."""
        if sender is Stream.STDERR:
            self._process.line("stderr", line)
        elif sender is Stream.AGENT:
            self._process.runtime("stdout", line)

    def on_loss(self, sender: Stream, count: int, cause: str) -> None:
        """Record that lines were lost, in every open trace, since their session is unknown."""
        live = [each for each in self._roots() if not each.is_closed]
        writers = {each.writer.issue_id: each.writer for each in live}
        for writer in writers.values() or [self._process]:
            writer.dropped(count)
        if sender is Stream.AGENT:
            for session in live:
                session.turns.may_have_ended = True
        if cause not in self._causes_logged:
            self._causes_logged.add(cause)
            log.warning("traceviz: forwarded but not recorded: %s", cause)

    def end(self, how: str, *, failed: bool) -> None:
        for request in self._requests.values():
            if request.on_result:
                request.on_result(None)
        for session in self._sessions.values():
            session.flush()
        for session in self._roots():
            session.end(how, failed=failed)
        if not self._sessions and (failed or self._could_not_open):
            self._router.open_without_session()
            self._process.note(agent=self._router.agent)
            self._process.notice(how, status="failed" if failed else None)
            self._process.line("process_exit", how)
        elif not self._sessions:
            self._process.runtime("process_exit", how)

    def _from_client(self, request: _Request, params: Json) -> _Request:
        for secret in credentials_in(request.method, params):
            self._router.add_secret(secret)
        if request.method == "initialize":
            return request._replace(on_result=self._initialized)
        if request.method in _OPENING:
            return request._replace(on_result=self._opening(request, params))
        if request.method == "session/prompt":
            turns = self._session(request.session_id).turns
            prompt = turns.ask(as_objects(params.get("prompt")))
            return request._replace(on_answer=partial(turns.answer, prompt))
        if request.method == "$/cancel_request":
            asked = self._requests.get((Stream.CLIENT, params.get("requestId")))
            if asked and asked.method == "session/prompt":
                request = request._replace(session_id=asked.session_id)
        session = self._sessions.get(request.session_id)
        if session and request.method in ("session/cancel", "$/cancel_request"):
            session.writer.runtime(request.method, "The client asked to cancel")
        elif session and request.method in (*_SETTING, *_ORGANISING, *_CLOSING):
            return request._replace(
                on_result=partial(_record_change, session, request.method, params)
            )
        return request

    def _from_agent(self, request: _Request, params: Json) -> _Request:
        if request.method not in SERVICES or not request.session_id:
            return request
        session = self._session_for_agent(request.session_id)
        return request._replace(on_result=SERVICES[request.method](session, params))

    def _answered(self, sender: Stream, answer: Json) -> None:
        asker = Stream.AGENT if sender is Stream.CLIENT else Stream.CLIENT
        request = self._requests.pop((asker, answer.get("id")), None)
        result, error = as_object(answer.get("result")), answer.get("error")
        if request and request.on_answer:
            request.on_answer(result, error)
            return
        if error is not None:
            self._failed(sender, request or _Request("A request", ""), error)
        if request and request.on_result:
            request.on_result(result if error is None else None)

    def _failed(self, sender: Stream, request: _Request, error: object) -> None:
        session = self._sessions.get(request.session_id)
        writer = session.writer if session else self._process
        text = f"{request.method} failed: {error_text(error)}"
        self._could_not_open |= request.method in ("initialize", *_OPENING)
        # Probing for a method is routine, and the agent reports what a client's refusal cost it.
        if sender is Stream.CLIENT or as_object(error).get("code") == _METHOD_NOT_FOUND:
            writer.runtime("error", text)
        else:
            writer.notice(text, status="failed")

    def _initialized(self, result: Json | None) -> None:
        result = result or {}
        version = result.get("protocolVersion")
        self._version = version if isinstance(version, int) else 1
        info = as_object(result.get("agentInfo") or result.get("info"))
        self._router.agent = as_text(info.get("title") or info.get("name")) or self._router.agent

    def _opening(self, request: _Request, params: Json) -> OnResult:
        cwd = as_text(params.get("cwd"))
        known_id = "" if request.method == "session/fork" else request.session_id
        replays = request.method == "session/load" or bool(params.get("replayFrom"))
        if replays and known_id:
            self._session(known_id).is_replaying = True

        def opened(result: Json | None) -> None:
            if known_id in self._sessions:
                self._sessions[known_id].is_replaying = False
            if result is not None:
                session = self._session(as_id(result.get("sessionId")) or known_id)
                session.open(request.method, cwd, result)

        return opened

    def _update(self, params: Json) -> None:
        update = params["update"]
        session = self._session_for_agent(as_id(params.get("sessionId")))
        if update["sessionUpdate"] == "subagent_update":
            self._add_child(as_id(update.get("sessionId")), session)
        session.apply(update)

    def _roots(self) -> list[Session]:
        return [each for each in dict.fromkeys(self._sessions.values()) if each.root is each]

    def _session(self, session_id: str) -> Session:
        if session_id not in self._sessions:
            writer = SessionWriter(self._router, self._router.issue_of(session_id), session_id)
            writer.note(agent=self._router.agent)
            self._sessions[session_id] = Session(writer, self._version)
        return self._sessions[session_id]

    def _session_for_agent(self, session_id: str) -> Session:
        """Return the session that an agent means. Some answer a prompt under a new id."""
        if session_id not in self._sessions:
            prompted = [each for each in self._roots() if each.turns.awaits_first_work]
            is_opening = any(each.method in _OPENING for each in self._requests.values())
            if len(prompted) == 1 and not is_opening:
                self._sessions[session_id] = prompted[0]
        return self._session(session_id)

    def _add_child(self, child_id: str, parent: Session) -> None:
        known = self._sessions.get(child_id)
        is_adopted = known is not None and known.root is not known
        if child_id and not is_adopted and child_id != parent.root.writer.session_id:
            writer = SessionWriter(self._router, parent.writer.issue_id, child_id)
            self._sessions[child_id] = Session(writer, self._version, parent)


def _record_change(session: Session, method: str, params: Json, result: Json | None) -> None:
    if result is None:
        return
    session.learn_model(params | result)
    session.is_closed |= method in _CLOSING
    if method == "session/set_title":  # The agent may have changed what was asked for.
        session.apply({"sessionUpdate": "session_info_update", "title": result.get("title")})
    session.flush()
    choice = {name: params.get(name) for name in ("modeId", "modelId", "configId", "value")}
    session.writer.runtime(method, {name: v for name, v in choice.items() if v is not None})
