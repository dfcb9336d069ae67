// The elements that have a `data-part`. tests/browser/test_types.py checks them.

/** The parts of the list page. */
interface ListParts {
  blank: HTMLElement;
  compare: HTMLAnchorElement;
  entries: HTMLElement;
  feed: HTMLElement;
  feedButton: HTMLButtonElement;
  headings: HTMLElement;
  named: HTMLElement;
  next: HTMLButtonElement;
  pages: HTMLElement;
  panel: HTMLElement;
  paused: HTMLElement;
  picked: HTMLElement;
  picks: HTMLElement;
  previous: HTMLButtonElement;
  query: HTMLInputElement;
  range: HTMLElement;
  rows: HTMLElement;
  scroller: HTMLElement;
  status: HTMLSelectElement;
  table: HTMLElement;
  tabs: HTMLElement;
  toMatches: HTMLButtonElement;
  totals: HTMLElement;
  unpick: HTMLButtonElement;
}

/** The parts that the list, Usage and Lessons pages share. */
interface HistoryParts {
  answer: HTMLElement;
  clearFilters: HTMLButtonElement;
  filters: HTMLElement;
  filtersButton: HTMLButtonElement;
  indexing: HTMLElement;
  refusal: HTMLElement;
  sections: HTMLElement;
  suggestions: HTMLElement;
}

/** The parts that only the Usage and Lessons pages have. */
interface ReportParts {
  toast: HTMLElement;
}

/** The parts of a run's page, served or exported. */
interface RunParts {
  blank: HTMLElement;
  contextChart: HTMLElement;
  cost: HTMLElement;
  costliest: HTMLElement;
  errorKinds: HTMLElement;
  files: HTMLElement;
  filesInAll: HTMLButtonElement;
  filesNote: HTMLElement;
  findingList: HTMLElement;
  findings: HTMLDetailsElement;
  fork: HTMLAnchorElement;
  found: HTMLElement;
  headline: HTMLElement;
  healthChart: HTMLElement;
  help: HTMLDialogElement;
  hits: HTMLElement;
  identifier: HTMLElement;
  items: HTMLElement;
  losses: HTMLDetailsElement;
  moment: HTMLElement;
  narrowed: HTMLElement;
  narrowedTo: HTMLElement;
  notes: HTMLElement;
  options: HTMLElement;
  optionsButton: HTMLButtonElement;
  toolbar: HTMLElement;
  origin: HTMLElement;
  panelFindings: HTMLElement;
  panels: HTMLElement;
  panelsButton: HTMLButtonElement;
  pill: HTMLButtonElement;
  play: HTMLButtonElement;
  progress: HTMLProgressElement;
  query: HTMLInputElement;
  replay: HTMLElement;
  replayButton: HTMLButtonElement;
  report: HTMLElement;
  scores: HTMLElement;
  scrollbar: HTMLElement;
  scroller: HTMLElement;
  scrub: HTMLInputElement;
  simulated: HTMLElement;
  slowest: HTMLElement;
  speed: HTMLSelectElement;
  status: HTMLElement;
  stop: HTMLButtonElement;
  strip: HTMLElement;
  title: HTMLElement;
  toast: HTMLElement;
  toContext: HTMLButtonElement;
  tokensChart: HTMLElement;
  tools: HTMLElement;
  work: HTMLElement;
  workLine: HTMLTemplateElement;
}

/** The parts that only a served page has. */
interface ServedParts {
  back: HTMLAnchorElement;
  silence: HTMLElement;
  resume: HTMLButtonElement;
  exportButton: HTMLButtonElement;
  exportDialog: HTMLDialogElement;
  exportError: HTMLElement;
  exportOutcome: HTMLElement;
  exportProgress: HTMLProgressElement;
  exportReview: HTMLElement;
}

/** The parts that only an exported page has. */
interface ExportedParts {
  saveTrace: HTMLButtonElement;
}
