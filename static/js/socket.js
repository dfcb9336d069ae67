// A connection to the server that comes back by itself.

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 2000;

export class Connection {
  #socket;
  #retry;
  #wait = FIRST_RETRY_MS;
  #banner = document.getElementById("connection");

  /** `request` gives the messages to send on every connection; `receive` gets each answer. */
  constructor(request, receive) {
    this.request = request;
    this.receive = receive;
    this.#connect();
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
    this.#socket = new WebSocket(address);
    this.#socket.onopen = () => {
      this.#wait = FIRST_RETRY_MS;
      this.#banner.hidden = true;
      this.ask();
    };
    this.#socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    this.#socket.onclose = () => {
      this.#banner.hidden = false;
      this.#retry = setTimeout(() => this.#connect(), this.#wait);
      this.#wait = Math.min(2 * this.#wait, LAST_RETRY_MS);
    };
  }
}
