// The one script that an exported page holds in the clear. It unpacks the viewer and starts it.

/** The bytes that an element holds, as gzip in base64. */
async function unpack(element) {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const plain = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(plain).arrayBuffer());
}

async function unpackJson(name) {
  const bytes = await unpack(document.querySelector(`script.${name}`)).catch(() => {
    throw new Error("the file is damaged or cut off, or this browser is too old");
  });
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** A page from disk cannot import by a relative name, so each module gets a blob's address. */
function addressOf(name, modules, addresses = {}) {
  const link = (_, other) => `from "${addressOf(other, modules, addresses)}"`;
  return (addresses[name] ??= URL.createObjectURL(
    new Blob([modules[name].replace(/from "\.\/([\w.-]+)"/g, link)], { type: "text/javascript" }),
  ));
}

const notice = document.getElementById("unpacking");
try {
  notice.textContent = "Loading…";
  const [viewer, index] = await Promise.all(["viewer", "index"].map(unpackJson));
  const { start } = await import(addressOf("embedded-main.js", viewer.modules));
  const style = document.createElement("style");
  style.textContent = viewer.style;
  document.head.append(style);
  document.getElementById("app").innerHTML = viewer.html;
  const blocks = document.querySelectorAll("script.block");
  start(index, (number) => unpack(blocks[number]));
} catch (error) {
  notice.textContent = `This export cannot be shown: ${error.message}`;
  document.getElementById("app").replaceChildren(notice);
}
