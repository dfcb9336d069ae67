// Shows the page that the address names.

import { childrenOf, copyOf, need } from "./lib/dom.js";
import { ListPage } from "./list/page.js";
import { ExportDialog } from "./run/controls/export-dialog.js";
import { ServerSource } from "./run/data/server-source.js";
import { TracePage } from "./run/page.js";
import { parseAddress } from "./run/view.js";

const app = need(document, "#app");
/** @type {ListPage | TracePage | null} */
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
  app.replaceChildren(copyOf(issueId === null ? "list-page" : "trace-page"));
  const [root] = childrenOf(app);
  const source = issueId === null ? null : new ServerSource(issueId);
  page = source ? new TracePage(root, source, view) : new ListPage(root);
  exportDialog = source && new ExportDialog(root, source);
}

// The server has turned the token into a cookie, so copied links need not carry it.
if (new URLSearchParams(location.search).has("token")) {
  history.replaceState(null, "", location.pathname + location.hash);
}
addEventListener("hashchange", show);
show();
