// Shows the one trace of an exported page.

import { Blocks } from "./blocks.js";
import { saveFile } from "./dom.js";
import { EmbeddedSource } from "./embedded-source.js";
import { TracePage } from "./trace-page.js";
import { parseAddress } from "./view.js";

export function start(index, unpackBlock) {
  const blocks = new Blocks(index, unpackBlock);
  const source = new EmbeddedSource(index, blocks);
  const view = () => {
    if (parseAddress(location.hash).issueId === null) {
      const query = location.hash.replace(/^[^?]*/, "");
      history.replaceState(null, "", `#/trace/${encodeURIComponent(source.issueId)}${query}`);
    }
    return parseAddress(location.hash).view;
  };
  const page = new TracePage(document.querySelector(".trace-page"), source, view());
  addEventListener("hashchange", () => page.restore(view()));
  page.parts.saveTrace.addEventListener("click", async () => {
    try {
      saveFile("trace.jsonl", await blocks.trace());
    } catch (error) {
      page.toast(`That did not work: ${error.message}`);
    }
  });
}
