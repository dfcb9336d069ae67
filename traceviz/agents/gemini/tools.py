"""What Gemini CLI's tools do."""

from typing import Any

from traceviz.model.updates import WaitReason

SHELL = "run_shell_command"
# A subagent ends its work with this.
FINISH = "complete_task"
# Each subagent was once a tool of its own.
SPAWNING_TOOLS = (
    *("invoke_agent", "delegate_to_agent"),
    *("codebase_investigator", "generalist", "cli_help", "browser_agent"),
)
# These return only once a person has answered.
WAITING_TOOLS: dict[str, WaitReason] = {"ask_user": "question", "exit_plan_mode": "plan"}

_TASK_KEYS = ("prompt", "objective", "request", "question", "task")
_TOOLS_BY_KIND = {
    "read": ("read_file", "read_many_files", "read_mcp_resource", "get_internal_docs"),
    "edit": ("replace", "write_file"),
    "search": ("glob", "grep_search", "search_file_content", "list_directory"),
    "execute": (SHELL,),
    "fetch": ("web_fetch", "google_web_search"),
    "think": (
        *(*SPAWNING_TOOLS, FINISH, "write_todos", "update_topic", "save_memory"),
        *("tracker_create_task", "tracker_update_task", "tracker_get_task"),
        *("tracker_list_tasks", "tracker_add_dependency", "tracker_visualize"),
    ),
    "switch_mode": ("enter_plan_mode", "exit_plan_mode"),
}
# By a tool's name, its kind in the words of the Agent Client Protocol.
KINDS = {tool: kind for kind, tools in _TOOLS_BY_KIND.items() for tool in tools}


def task_of(arguments: Any) -> str | None:
    """Return what a call asks of the subagent that it starts."""
    given = map(arguments.get, _TASK_KEYS) if isinstance(arguments, dict) else ()
    return next((task for task in given if isinstance(task, str)), None)
