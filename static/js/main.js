// The served page's entry point: shows the list, a report or one run, as the URL's hash says.

import { ReportPage } from "./history/page.js";
import { childrenOf, cloneTemplate, findRequired } from "./lib/dom.js";
import { ListPage } from "./list/page.js";
import { listAddress } from "./list/place.js";
import { ExportDialog } from "./run/controls/export-dialog.js";
import { ServerSource } from "./run/data/server-source.js";
import { RunPage } from "./run/page.js";
import { parseAddress } from "./run/view.js";

const app = findRequired(document, "#app");
/** @type {ListPage | ReportPage | RunPage | null} */
let page = null;
/** @type {string | null} */
let pageId = null;
/** @type {ExportDialog | null} */
let exportDialog = null;

function show() {
  const { issueId, view } = parseAddress(location.hash);
  const report = location.hash.match(/^#\/(usage|lessons)(\?|$)/)?.[1];
  const name = issueId === null ? (report ?? "list") : "run";
  const id = `${name}/${issueId}`;
  if (page && id === pageId) {
    page.restore(view);
    return;
  }
  page?.close();
  exportDialog?.stop();
  pageId = id;
  app.replaceChildren(cloneTemplate(`${name}-page`));
  const [root] = childrenOf(app);
  const source = issueId === null ? null : new ServerSource(issueId);
  if (source) {
    const run = new RunPage(root, source, view);
    source.onSilence = () => run.redrawSoon();
    run.parts.back?.setAttribute("href", listAddress());
    page = run;
  } else page = report ? new ReportPage(root, report) : new ListPage(root);
  exportDialog = source && new ExportDialog(root, source);
}

// The server has turned the token into a cookie, so copied links need not carry it.
if (new URLSearchParams(location.search).has("token")) {
  history.replaceState(null, "", location.pathname + location.hash);
}
addEventListener("hashchange", show);
show();
