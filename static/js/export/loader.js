// The one script that an exported page holds in the clear. It unpacks the viewer and starts it.

/**
 * The bytes that an element holds, as gzip in base64.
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
 * A page from disk cannot import by a relative name, so each module gets a blob's address.
 * @param {string} name
 * @param {Record<string, string>} modules
 * @param {Record<string, string>} [addresses]
 * @returns {string}
 */
function addressOf(name, modules, addresses = {}) {
  /** @type {(match: string, other: string) => string} */
  const link = (_, other) => `from "${addressOf(other, modules, addresses)}"`;
  addresses[name] ??= URL.createObjectURL(
    new Blob([modules[name].replace(/from "([\w/-]+\.js)"/g, link)], { type: "text/javascript" }),
  );
  return addresses[name];
}

const [app, notice] = document.querySelectorAll("#app, #unpacking");
try {
  notice.textContent = "Loading…";
  /** @type {[{html: string, style: string, modules: Record<string, string>}, ExportIndex]} */
  const [viewer, index] = await Promise.all([unpackJson("viewer"), unpackJson("index")]);
  /** @type {typeof import("./main.js")} */
  const { start } = await import(addressOf("export/main.js", viewer.modules));
  const style = document.createElement("style");
  style.textContent = viewer.style;
  document.head.append(style);
  app.innerHTML = viewer.html;
  const blocks = document.querySelectorAll("script.block");
  start(index, (number) => unpack(blocks[number]));
} catch (error) {
  const reason = error instanceof Error ? error.message : error;
  notice.textContent = `This export cannot be shown: ${reason}`;
  app.replaceChildren(notice);
}
