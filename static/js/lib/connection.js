// A WebSocket to the server that reconnects by itself, and shows a banner until it has.

import { findRequired } from "./dom.js";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 2000;

/** @template Message */
export class Connection {
  #socket;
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
    socket.onclose = () => {
      this.#banner.hidden = false;
      this.#retryTimer = setTimeout(() => (this.#socket = this.#connect()), this.#delayMs);
      this.#delayMs = Math.min(2 * this.#delayMs, LAST_RETRY_MS);
    };
    return socket;
  }
}
