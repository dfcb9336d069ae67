// The served page's entry point: shows the list of runs or one run, as the URL's hash says.

import { childrenOf, cloneTemplate, findRequired } from "./lib/dom.js";
import { ListPage } from "./list/page.js";
import { ExportDialog } from "./run/controls/export-dialog.js";
import { ServerSource } from "./run/data/server-source.js";
import { RunPage } from "./run/page.js";
import { parseAddress } from "./run/view.js";

const app = findRequired(document, "#app");
/** @type {ListPage | RunPage | null} */
let page = null;
/** @type {string | null} */
let pageId = null;
/** @type {ExportDialog | null} */
let exportDialog = null;

function show() {
  const { issueId, view } = parseAddress(location.hash);
  if (page && issueId === pageId) {
    page.restore(view);
    return;
  }
  page?.close();
  exportDialog?.stop();
  pageId = issueId;
  app.replaceChildren(cloneTemplate(issueId === null ? "list-page" : "run-page"));
  const [root] = childrenOf(app);
  const source = issueId === null ? null : new ServerSource(issueId);
  page = source ? new RunPage(root, source, view) : new ListPage(root);
  exportDialog = source && new ExportDialog(root, source);
}

// The server has turned the token into a cookie, so copied links need not carry it.
if (new URLSearchParams(location.search).has("token")) {
  history.replaceState(null, "", location.pathname + location.hash);
}
addEventListener("hashchange", show);
show();
