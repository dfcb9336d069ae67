"""The rules, one file for each kind of finding. To add one, subclass `Rule` and list it here.

The thresholds were chosen by reading real and constructed runs; only a correction's weights are
fitted. Rules remember a bounded number of edits and failures, so that a long run takes no more
memory.
"""

from traceviz.analysis.rules.blind_retry import BlindRetry
from traceviz.analysis.rules.context_pressure import ContextPressure
from traceviz.analysis.rules.correction import Correction
from traceviz.analysis.rules.destructive import Destructive
from traceviz.analysis.rules.edit_churn import EditChurn
from traceviz.analysis.rules.false_claim import FalseClaim, ReportedFalseClaim
from traceviz.analysis.rules.goal_drift import GoalDrift
from traceviz.analysis.rules.hang import Hang
from traceviz.analysis.rules.loop import Loop
from traceviz.analysis.rules.struggle import Struggle
from traceviz.analysis.rules.unresolved_failure import UnresolvedFailure
from traceviz.analysis.rules.weakened_check import WeakenedCheck

# Findings of one cost that begin at the same event are reported in this order.
RULES = (
    Correction,
    FalseClaim,
    ReportedFalseClaim,
    Destructive,
    Struggle,
    Loop,
    BlindRetry,
    EditChurn,
    GoalDrift,
    Hang,
    ContextPressure,
    WeakenedCheck,
    UnresolvedFailure,
)
KINDS = tuple(dict.fromkeys(rule.kind for rule in RULES))
