// Unpacks an exported page's viewer and starts it. This is the page's only uncompressed script.

/**
 * Returns the bytes that an element holds as gzip in base64.
 * @param {Element} element
 */
async function unpack(element) {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const plain = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(plain).arrayBuffer());
}

/** @param {string} name */
async function unpackJson(name) {
  const [element] = document.querySelectorAll(`script.${name}`);
  const bytes = await unpack(element).catch(() => {
    throw new Error("the file is damaged or cut off, or this browser is too old");
  });
  return JSON.parse(new TextDecoder().decode(bytes));
}

/**
 * @param {string} name
 * @returns {UnpackBlock}
 */
function series(name) {
  const elements = document.querySelectorAll(`script.${name}`);
  return (number) => unpack(elements[number]);
}

/**
 * Returns a blob URL for a module and links its imports: a page on disk cannot import by path.
 * @param {string} name
 * @param {Record<string, string>} modules
 * @param {Record<string, string>} [urls]
 * @returns {string}
 */
function moduleUrl(name, modules, urls = {}) {
  /** @type {(match: string, other: string) => string} */
  const link = (_, other) => `from "${moduleUrl(other, modules, urls)}"`;
  urls[name] ??= URL.createObjectURL(
    new Blob([modules[name].replace(/from "([\w/-]+\.js)"/g, link)], { type: "text/javascript" }),
  );
  return urls[name];
}

const [app, notice] = document.querySelectorAll("#app, #unpacking");
try {
  notice.textContent = "Loading…";
  /** @type {[{html: string, style: string, modules: Record<string, string>}, ExportIndex]} */
  const [viewer, index] = await Promise.all([unpackJson("viewer"), unpackJson("index")]);
  /** @type {typeof import("./main.js")} */
  const { start } = await import(moduleUrl("export/main.js", viewer.modules));
  const style = document.createElement("style");
  style.textContent = viewer.style;
  document.head.append(style);
  app.innerHTML = viewer.html;
  start(index, series("block"), series("part"));
} catch (error) {
  const reason = error instanceof Error ? error.message : error;
  notice.textContent = `This export cannot be shown: ${reason}`;
  app.replaceChildren(notice);
}
