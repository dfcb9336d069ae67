// What the reader has chosen to see, and where they are.

/** Of a trace's page. An empty text is no choice. */
interface View {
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

/** Of the front page. */
interface ListView {
  q: string;
  status: string;
  sort: string;
  order: string;
  page: number;
  tab: string;
}

/** An end of the timeline. */
type End = "start" | "end";

/** A row, and its distance from the top of the screen. */
interface Anchor {
  id: string;
  offset: number;
}

/** What Back returns to. `passing` is the id of a row that was opened in passing. */
interface Place {
  top: Anchor;
  passing: string | null;
}
