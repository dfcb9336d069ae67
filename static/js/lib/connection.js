// A connection to the server that comes back by itself.

import { need } from "./dom.js";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 2000;

/** @template Message */
export class Connection {
  #socket;
  #retry = 0;
  #wait = FIRST_RETRY_MS;
  #banner = need(document, "#connection");

  /**
   * `request` gives the messages to send on every connection; `receive` gets each answer.
   * @param {() => Subscription[]} request
   * @param {(message: Message) => void} receive
   */
  constructor(request, receive) {
    this.request = request;
    this.receive = receive;
    this.#socket = this.#connect();
  }

  ask() {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    for (const message of this.request()) this.#socket.send(JSON.stringify(message));
  }

  close() {
    clearTimeout(this.#retry);
    this.#socket.onclose = this.#socket.onmessage = this.#socket.onopen = null;
    this.#socket.close();
  }

  #connect() {
    const address = new URL("ws?client=page", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    socket.onopen = () => {
      this.#wait = FIRST_RETRY_MS;
      this.#banner.hidden = true;
      this.ask();
    };
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = () => {
      this.#banner.hidden = false;
      this.#retry = setTimeout(() => (this.#socket = this.#connect()), this.#wait);
      this.#wait = Math.min(2 * this.#wait, LAST_RETRY_MS);
    };
    return socket;
  }
}
