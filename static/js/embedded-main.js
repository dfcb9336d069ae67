// Shows the one trace of an exported page.

import { queryInAddress } from "./address.js";
import { Blocks } from "./blocks.js";
import { need, saveFile } from "./dom.js";
import { EmbeddedSource } from "./embedded-source.js";
import { present } from "./present.js";
import { TracePage } from "./trace-page.js";
import { parseAddress } from "./view.js";

/**
 * @param {ExportIndex} index
 * @param {UnpackBlock} unpackBlock
 */
export function start(index, unpackBlock) {
  const blocks = new Blocks(index, unpackBlock);
  const source = new EmbeddedSource(index, blocks);
  const view = () => {
    if (parseAddress(location.hash).issueId === null) {
      const query = queryInAddress();
      history.replaceState(null, "", `#/trace/${encodeURIComponent(source.issueId)}${query}`);
    }
    return parseAddress(location.hash).view;
  };
  const page = new TracePage(need(document, ".trace-page"), source, view());
  addEventListener("hashchange", () => page.restore(view()));
  present(page.parts.saveTrace).addEventListener("click", () =>
    page.attempt(async () => saveFile("trace.jsonl", await blocks.trace())),
  );
}
