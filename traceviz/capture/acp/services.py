"""Records what an agent asks of its client: permission, input, files and terminals.

Each function is given the request, and gives back what to do with its answer.
"""

import shlex
from collections.abc import Callable

from traceviz.capture.acp.calls import call_asked_about
from traceviz.capture.acp.json_values import Json, as_id, as_object, as_objects, as_text
from traceviz.capture.acp.session import Session

# Called with the result, which is None if the request failed or was never answered.
OnResult = Callable[[Json | None], None]


def _permission(session: Session, params: Json) -> OnResult:
    call, options = call_asked_about(params), as_objects(params.get("options"))
    session.calls.introduce(call)
    if call_id := as_id(call.get("toolCallId")):
        session.writer.note(wait={"callId": call_id, "reason": "permission"})
    session.writer.runtime("session/request_permission", call.get("title"))
    request = {"sessionId": session.writer.session_id, "toolCall": call, "options": options}
    if description := as_text(params.get("description")):
        request["description"] = description

    def answered(result: Json | None) -> None:
        outcome = as_object(as_object(result).get("outcome"))
        # An outcome of an unknown sort is no approval, whatever option it names.
        is_choice = outcome.get("outcome", "selected") == "selected"
        chosen = outcome.get("optionId") if is_choice else None
        selected = chosen and next((o for o in options if o.get("optionId") == chosen), chosen)
        if not selected or as_text(as_object(selected).get("kind")).startswith("reject"):
            session.calls.refuse(call)
        session.writer.note(wait=call_id and {"callId": call_id})
        session.writer.line("approval_required", {"request": request, "selected": selected})

    return answered


def _input(session: Session, params: Json) -> None:
    """Record a request for input, but not its answer: a form may ask for a password."""
    session.writer.line("turn_input_required", as_text(params.get("message")))


def _write_file(session: Session, params: Json) -> OnResult:
    path = params.get("path")
    return _on_success(lambda _: session.writer.line("fs_write", {"path": path}))


def _create_terminal(session: Session, params: Json) -> OnResult:
    arguments = shlex.join(map(str, params.get("args") or []))
    command = f"{as_text(params.get('command'))} {arguments}".strip()
    return _on_success(lambda result: session.terminals.create(result, command))


def _terminal_output(session: Session, params: Json) -> OnResult:
    terminal = session.terminals.named_in(params)

    def received(result: Json) -> None:
        terminal.snapshot(as_text(result.get("output")), truncated=bool(result.get("truncated")))
        terminal.exit(result.get("exitStatus"))

    return _on_success(received)


def _wait_for_exit(session: Session, params: Json) -> OnResult:
    return _on_success(session.terminals.named_in(params).exit)


def _release_terminal(session: Session, params: Json) -> None:
    session.terminals.named_in(params).flush()


def _on_success(act: Callable[[Json], None]) -> OnResult:
    return lambda result: None if result is None else act(result)


SERVICES: dict[str, Callable[[Session, Json], OnResult | None]] = {
    "session/request_permission": _permission,
    "elicitation/create": _input,
    "fs/write_text_file": _write_file,
    "terminal/create": _create_terminal,
    "terminal/output": _terminal_output,
    "terminal/wait_for_exit": _wait_for_exit,
    "terminal/release": _release_terminal,
}
