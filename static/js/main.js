// Shows the page that the address names.

import { ExportDialog } from "./export-dialog.js";
import { ListPage } from "./list-page.js";
import { ServerSource } from "./server-source.js";
import { TracePage } from "./trace-page.js";
import { parseAddress } from "./view.js";

const app = document.getElementById("app");
let page = null;
let pageId;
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
  const template = document.getElementById(issueId === null ? "list-page" : "trace-page");
  app.replaceChildren(template.content.cloneNode(true));
  const root = app.firstElementChild;
  page =
    issueId === null ? new ListPage(root) : new TracePage(root, new ServerSource(issueId), view);
  exportDialog = issueId === null ? null : new ExportDialog(page);
}

// The server has turned the token into a cookie, so copied links need not carry it.
if (new URLSearchParams(location.search).has("token")) {
  history.replaceState(null, "", location.pathname + location.hash);
}
addEventListener("hashchange", show);
show();
