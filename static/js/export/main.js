// Shows the one trace of an exported page.

import { queryInAddress } from "../lib/address.js";
import { need, saveFile } from "../lib/dom.js";
import { present } from "../lib/required.js";
import { TracePage } from "../run/page.js";
import { parseAddress } from "../run/view.js";
import { Blocks } from "./blocks.js";
import { EmbeddedSource } from "./source.js";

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
