// The messages that the server sends, and an export holds. Only fields in use are listed.
// tests/browser/test_types.py checks their names against what the Python writes.

/** The kinds of event. */
type Kind =
  | "message"
  | "thought"
  | "tool_call"
  | "turn_started"
  | "turn_completed"
  | "turn_failed"
  | "notification"
  | "unknown"
  | "runtime";
type Status = "running" | "completed" | "failed" | "unfinished" | "interrupted" | "cancelled";
type Severity = "critical" | "warning" | "info";

/** One row, from traceviz/render/page_data.py. Times are in milliseconds since the epoch. */
type RowMetadata = [
  number: number,
  id: string,
  kind: Kind,
  /** A message in the user's name that nobody typed is `generated`, or a subagent's `task`. */
  name: string,
  status: Status | null,
  start: number | null,
  end: number | null,
  turn: number | null,
  parent: number | null,
  extra: TurnMetadata | CallMetadata | null,
  activity: Activity | null,
];
/** What a call does, from traceviz/render/activity.py. A `check` runs tests and a linter. */
type Activity =
  | "read"
  | "search"
  | "fetch"
  | "edit"
  | "command"
  | "test"
  | "check"
  | "subagent"
  | "question"
  | "plan"
  | "refused";
type TurnMetadata = [
  number: number,
  session: number,
  attempt: number,
  parallel: boolean,
  undone: boolean,
  cost?: TurnCost,
];
type TurnCost = [usd: number, isEstimate: boolean, unpricedTokens: number];

/** What sets a call apart, from `ToolCall` in traceviz/model/events.py. */
interface CallMetadata {
  /** The files that it changes, and whether only its command line says so. */
  paths?: string[];
  byCommand?: true;
  /** For each of its paths, the lines that it added and removed. */
  lines?: ([added: number, removed: number] | null)[];
  step?: true;
  background?: true;
  resultLost?: true;
  hiddenFailure?: true;
  /** Whether it is recorded as completed, with an exit code that is not 0. */
  badExit?: true;
  /** Whether it began to wait for a person, and no end of that wait is recorded. */
  waits?: true;
  waitedMs?: number;
}

/** A point for the charts: tokens that were spent, or else the size of the context. */
type Sample = [
  time: number | null,
  row: number | null,
  tokens: number | null,
  contextUsed: number | null,
  contextSize: number | null,
];

/** A run's summary, as `traceviz stats --json` gives it. */
interface Stats {
  issueId: string;
  identifier: string;
  title: string | null;
  agent: string | null;
  model: string | null;
  project: string | null;
  workspace: string | null;
  branch: string | null;
  forkedFrom: string | null;
  resumeCommand: string | null;
  status: "running" | "completed" | "failed" | "idle";
  outcome: string | null;
  waitingFor: "question" | "plan" | "permission" | null;
  startedAt: string | null;
  durationMs: number | null;
  unreadableLines: number;
  tokenUsage: TokenUsage;
  cost: Cost | null;
  costUsd: number | null;
  costIsEstimate: boolean;
  unpricedTokens: number;
}

interface TokenUsage {
  inputTokens: number | null;
  outputTokens: number | null;
  totalTokens: number | null;
  cachedReadTokens: number | null;
}

interface Cost {
  amount: number;
  currency: string | null;
}

/** A run's stats and how far it has been read, from traceviz/render/page_data.py. */
interface About {
  stats: Stats;
  moves: [row: number, from: string, to: string][];
  loaded: boolean;
  progress: number;
  stale: boolean;
  error: string | null;
  damage: string | null;
  problems: string[];
  unfinishedLine: number | null;
  notes: string[];
  takenAt: number | null;
}

/** The findings and scores, from traceviz/render/page_data.py. Events are named by id. */
interface Diagnosis {
  level: string | null;
  findings: Finding[];
  /** How many more there are, beyond the most that a page is given. */
  leftOut: number;
  history: [event: string, score: number][];
  /** Whether programs ran, which may have changed files that no call names. */
  ranPrograms: boolean;
  /** Such as "No findings". A diagnosis that failed has none. */
  heading?: string;
  html: Record<"headline" | "list" | "scores" | "work", string>;
}

interface Finding {
  kind: string;
  summary: string;
  first: string;
  last: string;
  severity: Severity;
  name: string;
  html: string;
  loopRow: string | null;
}

/** Rows that are new or have changed. After `reset`, the run is sent from its start. */
interface RowsMessage {
  type: "rows";
  reset: boolean;
  rows: RowMetadata[];
  samples: Sample[];
  about: About;
}

type RunMessage = RowsMessage | ({ type: "diagnosis" } & Diagnosis) | { type: "missing" };

interface AttentionMessage {
  type: "attention";
  count: number;
  silence?: Silence | null;
}

/** Since when an open turn has had no line, and what it waits on. */
interface Silence {
  since: string;
  awaitedHtml: string;
  eventId: string | null;
}

/** One page of the list page's table. */
interface ListMessage {
  type: "traces";
  total: number;
  offset: number;
  pageSize: number;
  html: string;
  error: string | null;
  totals: { traces: number; running: number; attention: number };
  totalsHtml: string;
  /** The folders or files that are served. */
  places: string[];
  /** Whether the table is empty because a filter is bad, or waits for the index. */
  isUnknown: boolean;
}

/** What `/page/history/` answers: a wait, a refusal, or HTML with perhaps a summary of it. */
interface HistoryReply {
  indexing?: { progress: number; askedAt: number };
  error?: string;
  html?: string;
  summary?: string;
}

interface ActivityMessage {
  type: "activity";
  tab: string;
  html: string;
}

/** What the page asks for on the socket: traceviz/web/socket.py. */
type Subscription =
  | { type: "watch"; issueId: string; diagnosis: boolean }
  | { type: "attention"; issueId?: string }
  | { type: "activity"; tab: string }
  | {
      type: "list";
      query: string;
      status: string | null;
      sort: string | null;
      filters: Partial<HistoryFilters>;
      descending: boolean;
      page: number;
    };
