"""Every threshold and weight of the analysis. docs/diagnosis.md gives the reason for each."""

MINUTE_MS = 60_000

# Loops. A round is one run of the repeated action.
LOOP_ROUNDS = 4
CRITICAL_LOOP_ROUNDS = 8
CRITICAL_LOST_MS = 10 * MINUTE_MS
MAX_ACTIONS_BETWEEN_ROUNDS = 30
MAX_OTHER_OUTCOMES_BETWEEN_ROUNDS = 2
POLL_ROUNDS = 20
# Polling that ended in news is a loop only if it went on this long.
ANSWERED_POLL_ROUNDS = 50
MAX_ACTIONS_BETWEEN_POLLS = 5

CHURN_UNDOS = 2

# How many edited pieces, unmended failures and stray actions are remembered for each agent.
REMEMBERED = 256

# Hangs.
NOTABLE_WAIT_MS = 5_000
HANG_MS = 2 * MINUTE_MS
HANG_SHARE = 0.5
TIMED_OUT_HANG_SHARE = 0.25
STILL_RUNNING_MS = 10 * MINUTE_MS

# How full the context window is.
CONTEXT_LOW = 0.75
CONTEXT_HIGH = 0.9

DRIFT_ACTIONS = 20
DRIFT_EARLIER_ADHERENCE = 0.5

# A failure may be mended by a different action within this many.
MENDING_ACTIONS = 3

# Scores.
MIN_ACTIONS = 5
HEALTH_WEIGHTS = {
    "recovery": 30,
    "toolEfficiency": 20,
    "repetitionAvoidance": 20,
    "goalAdherence": 15,
    "contextHeadroom": 15,
}
MIN_HEALTH_COMPONENTS = 2
BANDS = {"healthy": 80, "stable": 60, "warning": 40, "degrading": 0}

TREND_WEIGHTS = {"recovery": 25, "errors": 20, "repetition": 20, "goal": 20, "efficiency": 15}
MIN_WINDOW_ACTIONS = 3
TREND_MARGIN = 0.05
# Two windows differ only if they do by this many actions, so that one failure decides nothing.
MIN_DIFFERENCE = 2
MIN_WINDOW_EPISODES = 2
STUCK_SHARE = 0.5

DEGRADATION_WEIGHTS = {
    "repeatedFailures": 30,
    "risingErrors": 20,
    "fallingRecovery": 20,
    "failedCorrections": 15,
    "goalDrift": 10,
    "contextPressure": 5,
    "timeLost": 25,
}
# The rise in the share of failures, and the share of time lost, at which a signal is full.
FULL_ERROR_RISE = 0.3
FULL_TIME_LOST = 0.5

CHART_POINTS = 40
MIN_CHART_ACTIONS = 8
