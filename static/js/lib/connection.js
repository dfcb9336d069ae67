// A WebSocket to the server that reconnects by itself. A banner shows until it has, or why it cannot.

import { findRequired, setText } from "./dom.js";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 2000;
const DISCONNECTED = "Disconnected. Reconnecting…";
const REFUSED = "This page's access token is no longer valid. Open the link that traceviz printed.";

/** @template Message */
export class Connection {
  #socket;
  #closed = new AbortController();
  #retryTimer = 0;
  #delayMs = FIRST_RETRY_MS;
  #banner = findRequired(document, "#connection");

  /**
   * `subscriptions` gives the messages to send on every connection; `receive` gets each answer.
   * @param {() => Subscription[]} subscriptions
   * @param {(message: Message) => void} receive
   */
  constructor(subscriptions, receive) {
    this.subscriptions = subscriptions;
    this.receive = receive;
    this.#socket = this.#connect();
  }

  subscribe() {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    for (const message of this.subscriptions()) this.#socket.send(JSON.stringify(message));
  }

  close() {
    this.#closed.abort();
    clearTimeout(this.#retryTimer);
    this.#socket.onclose = this.#socket.onmessage = this.#socket.onopen = null;
    this.#socket.close();
  }

  #connect() {
    const address = new URL("ws?client=page", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    socket.onopen = () => {
      this.#delayMs = FIRST_RETRY_MS;
      this.#banner.hidden = true;
      this.subscribe();
    };
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = () => this.#reconnectLater();
    return socket;
  }

  async #reconnectLater() {
    const { signal } = this.#closed;
    const reconnect = () => (this.#socket = this.#connect());
    if (this.#banner.hidden) setText(this.#banner, DISCONNECTED);
    this.#banner.hidden = false;
    // A socket is not told why it was refused, but a request is.
    const answer = await fetch("static/icon.svg", { method: "HEAD", signal }).catch(() => null);
    if (signal.aborted) return;
    const isRefused = answer?.status === 401;
    setText(this.#banner, isRefused ? REFUSED : DISCONNECTED);
    if (isRefused) {
      // The new link, opened in another tab, gives this one its cookie too.
      addEventListener("focus", reconnect, { once: true, signal });
    } else {
      this.#retryTimer = setTimeout(reconnect, this.#delayMs);
      this.#delayMs = Math.min(2 * this.#delayMs, LAST_RETRY_MS);
    }
  }
}
