// An exported page's entry point: shows the one run that it holds.

import { queryInAddress } from "../lib/address.js";
import { findRequired, saveFile } from "../lib/dom.js";
import { required } from "../lib/required.js";
import { RunPage } from "../run/page.js";
import { parseAddress } from "../run/view.js";
import { Blocks } from "./blocks.js";
import { unpacker } from "./packing.js";
import { ExportSource } from "./source.js";

/**
 * @param {ExportIndex} index
 * @param {UnpackBlock} inflateBlock
 * @param {UnpackBlock} inflatePart
 */
export function start(index, inflateBlock, inflatePart) {
  const blocks = new Blocks(index, unpacker(inflateBlock));
  const source = new ExportSource(index, blocks, unpacker(inflatePart));
  const view = () => {
    if (parseAddress(location.hash).issueId === null) {
      const query = queryInAddress();
      history.replaceState(null, "", `#/trace/${encodeURIComponent(source.issueId)}${query}`);
    }
    return parseAddress(location.hash).view;
  };
  const page = new RunPage(findRequired(document, ".run-page"), source, view());
  addEventListener("hashchange", () => page.restore(view()));
  required(page.parts.saveTrace).addEventListener("click", () =>
    page.attempt(async () => saveFile("trace.jsonl", await blocks.trace())),
  );
}
