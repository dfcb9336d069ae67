// What the user has chosen to see, and where they are.

/** The view of a run's page. An empty string means that nothing is chosen. */
interface View {
  /** "log", "conversation" or a report's name. Without one, it goes by the run. */
  tab: string;
  /** The part of the report that is shown. */
  part: string;
  /** The id of the selected event. */
  event: string;
  q: string;
  /** Whether only matches of `q` are shown. */
  only: boolean;
  errors: boolean;
  kind: string;
  tool: string;
  session: string;
  file: string;
  /** A range, in milliseconds since the start of the run. */
  from: number | null;
  to: number | null;
  runtime: boolean;
  newest: boolean;
  elapsed: boolean;
}

/** The filters that every question to the history takes, as they were typed. */
interface HistoryFilters {
  since: string;
  until: string;
  project: string;
  branch: string;
  agent: string;
  model: string;
  file: string;
  finding: string;
}

/** The view of the Usage or Lessons page: the filters, and its choices by name. */
interface ReportView extends HistoryFilters {
  [choice: string]: string;
}

/** The view of the list page. */
interface ListView extends HistoryFilters {
  /** "1" or "0" if the user has opened or closed the feed. */
  feed: string;
  q: string;
  status: string;
  sort: string;
  order: string;
  page: number;
  /** How many runs the search of the text lists. */
  limit: string;
  tab: string;
}

/** An end of the timeline. */
type End = "start" | "end";

/** A row, and its distance from the top of the screen. */
interface ScrollAnchor {
  id: string;
  offset: number;
}

/** What Back returns to. `autoOpened` is the id of the row that a jump had opened. */
interface SavedPosition {
  top: ScrollAnchor;
  autoOpened: string | null;
}
