"""What Claude Code's tools do, for its hooks and its transcripts alike."""

TYPE_CHECKING = False  # The hook loads this file, and must start quickly.
if TYPE_CHECKING:
    from traceviz.model.updates import WaitReason

SPAWNING_TOOLS = ("Agent", "Task")
# These return only once a person has answered.
WAITING_TOOLS: "dict[str, WaitReason]" = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
# How the hook's notice of a permission request begins. The tool's name follows.
PERMISSION_REQUESTED = "Permission requested: "
# These ask how a background task is getting on, or stop it. One of these inputs names the task.
POLLING_TOOLS = ("TaskOutput", "BashOutput", "AgentOutputTool")
STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash")
TASK_KEYS = ("task_id", "bash_id", "shell_id", "agentId")
# The pattern of the result of a call that was not run, because one made beside it failed.
NEVER_RAN = r"(?:<tool_use_error>)?(?:Sibling tool call errored|Cancelled: parallel )"

_TOOLS_BY_KIND = {
    "read": ("Read", "NotebookRead"),
    "edit": ("Edit", "MultiEdit", "Write", "NotebookEdit"),
    "search": ("Grep", "Glob", "LS", "ToolSearch"),
    "execute": ("Bash", "PowerShell", "BashOutput", "KillShell"),
    "fetch": ("WebFetch", "WebSearch"),
    "think": (*SPAWNING_TOOLS, "TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"),
    "switch_mode": ("EnterPlanMode", "ExitPlanMode"),
}
_KINDS = {tool: kind for kind, tools in _TOOLS_BY_KIND.items() for tool in tools}


def kind_of(tool_name: str) -> str:
    """Return the tool's kind, in the words of the Agent Client Protocol."""
    return _KINDS.get(tool_name, "other")
