// The customer's side of one session: its messages, and what is still to be sent. No drawing.

import { call, newId } from "./api.js";

const RECONNECT_MS = 3000;

export class Conversation {
  messages = [];
  outbox = [];
  /** The requests that wait for approval, each as `{id, summary}`. */
  reviews = [];
  step = null;
  /** Why the first item of the outbox, or the last one tried, did not go through. */
  failure = null;
  /** Why news is not arriving. */
  outage = null;

  #path;
  #changed;
  #stream;
  #timer;
  #isSending = false;

  constructor(session, changed) {
    this.#path = `sessions/${encodeURIComponent(session)}`;
    this.#changed = changed;
  }

  get lastId() {
    return this.messages.at(-1)?.id ?? 0;
  }

  /** The reply whose question stands: every reply carries what is pending when it is given. */
  get standing() {
    return this.messages.findLast((message) => message.role === "agent");
  }

  listen() {
    this.stop();
    const stream = (this.#stream = new EventSource(`../${this.#path}/events?after=${this.lastId}`));
    stream.onmessage = (event) => this.#take([JSON.parse(event.data)]);
    stream.onopen = () => this.#set({ outage: null });
    stream.addEventListener("progress", (event) => this.#set({ step: JSON.parse(event.data).step }));
    stream.onerror = async () => {
      this.stop();
      this.#timer = setTimeout(() => this.listen(), RECONNECT_MS);
      // A stream does not tell why it failed, but a plain request does.
      this.#set({ outage: await this.#catchUp().catch((failure) => failure) });
    };
  }

  stop() {
    clearTimeout(this.#timer);
    this.#stream?.close();
  }

  send(text) {
    // Left out, the id would default to a question that may not have reached this screen.
    const pending_id = this.standing?.pending?.id ?? "none";
    this.#queue({ route: "messages", text, body: { text, pending_id, message_id: newId() } });
  }

  press(button, pending_id) {
    this.#queue({ route: button, button, body: { pending_id } });
  }

  /** Sends the outbox in order. An item keeps its id, so sending it again is safe. */
  async flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    this.failure = null;
    while (this.outbox.length && !this.failure?.mayPass) {
      const [item] = this.outbox;
      item.after ??= this.lastId;
      this.#set({ step: null });
      try {
        await call(`${this.#path}/${item.route}`, item.body);
        await this.#catchUp();
      } catch (failure) {
        this.failure = Object.assign(failure, { text: item.text });
      }
      if (!this.failure?.mayPass) this.outbox.shift();
    }
    this.#isSending = false;
    this.#changed(this);
  }

  /** What was written here, and is not yet in the transcript. */
  get unseen() {
    const arrived = (item) => this.messages.some((line) => line.role === "customer" && line.id > item.after);
    return this.outbox.filter((item) => !arrived(item));
  }

  #queue(item) {
    this.outbox.push(item);
    this.#changed(this);
    this.flush();
  }

  async #catchUp() {
    await this.#take(await call(`${this.#path}/messages?after=${this.lastId}`));
  }

  async #take(messages) {
    const news = messages.filter(({ id }) => id > this.lastId);
    this.#set({ messages: [...this.messages, ...news] });
    if (news.length && this.messages.some(({ pending }) => pending?.kind === "review")) await this.#findReviews();
  }

  async #findReviews() {
    const asOf = this.lastId;
    const reviews = await call(`console/${this.#path}/reviews`).catch(() => this.reviews);
    if (asOf === this.lastId) this.#set({ reviews });
  }

  #set(changes) {
    this.#changed(Object.assign(this, changes));
  }
}
