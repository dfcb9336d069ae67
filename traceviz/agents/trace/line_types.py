"""The types of a trace's lines. Every file is held against these, so this imports nothing."""

TURN_TYPES = ("turn_started", "turn_completed", "turn_cancelled", "turn_failed")
RUNTIME_TYPES = {
    *("workspace_prepared", "session_started", "process_exit", "stderr", "rate_limit"),
    *("fs_write", "approval_auto_approved", "tool_input_auto_answered", "runtime"),
}
# Each has its reader in notices.py.
NOTICE_TYPES = {
    *("hook_execution", "approval_required", "checkpoint", "notice", "updates_dropped"),
    *("turn_input_required", "malformed"),
}
LINE_TYPES = {"session_notification", *TURN_TYPES, *RUNTIME_TYPES, *NOTICE_TYPES}
