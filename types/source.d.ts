// How a run's page reaches its data, from the server or from an export.

/** Where a run's data comes from. A row is named by its number: its place in the order sent. */
interface Source {
  /** Set while the server holds the run to be silent. */
  silence?: Silence | null;
  issueId: string;
  /** `receive` gets the rows, then a diagnosis, and each again when it changes. */
  open(receive: (message: RunMessage) => void): void;
  close(): void;
  /** The HTML of each of these collapsed rows. */
  rows(numbers: number[]): Promise<string[]>;
  /** The HTML of an opened row. */
  body(row: number, options: BodyOptions): Promise<string>;
  /** All the text of one section of a body. */
  text(row: number, section: string): Promise<string>;
  /** The HTML of one part of a report. */
  report(name: string, part: string): Promise<string>;
  /** Yields the rows that match, as those from number `from` on are looked through. */
  search(q: string, from: number, signal: AbortSignal): AsyncIterable<{ hits: number[] }>;
}

/** How an opened row is shown: its raw lines or its content, cut short or whole. */
interface BodyForm {
  raw: boolean;
  whole?: boolean;
}

interface BodyOptions extends BodyForm {
  /** The searched text, whose match must not be cut out. */
  find: string;
}

/** What the Export dialog asks for: traceviz/export/options.py. */
interface ExportOptions {
  format: string;
  zip: boolean;
  redact: boolean;
  texts: string[];
  patterns: string[];
  redactRandom: boolean;
  keepImages: boolean;
  shapeOnly: boolean;
  events: string | undefined;
  turns: string | undefined;
  finding: number | null;
  content: boolean;
}

/** What the server says of an export. `review` holds the first few of `toReview` strings. */
interface ExportReport {
  name: string;
  notes: string[];
  toReview: number;
  review: { before: string; text: string }[];
}

/** What an export needs before it can show a row: traceviz/export/page/document.py. */
interface ExportIndex {
  rows: RowMetadata[];
  samples: Sample[];
  about: About;
  diagnosis: Diagnosis;
  blockEnds: number[];
  blockOfRow: number[];
  blockOfPart: Record<string, number | undefined>;
  budgets: Record<"usual" | "whole" | "aroundHit", Extent>;
}

/** An amount of text: the most to show, or what was left out. */
interface Extent {
  lines: number;
  chars: number;
}

/** Two byte positions in the trace. */
type Span = [start: number, stop: number];

/** One row of an export, with its HTML and texts: traceviz/export/page/blocks.py. */
interface Entry {
  row: number;
  spans: Span[];
  rowHtml: string;
  bodyHtml: string;
  wholeHtml: string | null;
  texts: (string | Span)[];
  sections: Record<string, number>;
  searched: number[];
}

type UnpackBlock = (number: number) => Promise<Uint8Array<ArrayBuffer>>;
