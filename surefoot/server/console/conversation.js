// The customer's side of one session: its messages, and what is still to be sent. No drawing.

import { call, newId, url } from "./api.js";

const RECONNECT_MS = 3000;

export class Conversation {
  messages = [];
  outbox;
  /** What waits for staff, each as `{id, kind, summary}`. */
  cases = [];
  /** Whether the standing question asks for a secret, which the browser must not keep. */
  wantsSecret = false;
  /** Whether staff hold the conversation, so that only they can end the handoff. */
  isTakenOver = false;
  /** The buttons' labels in the session's language, and the direction in which that is written. */
  captions = {};
  direction = "ltr";
  step = null;
  /** Why the first item of the outbox, or the last one tried, did not go through. */
  failure = null;
  /** Why news is not arriving. */
  outage = null;

  #path;
  #changed;
  #stream;
  #timer;
  #kept;
  #isSending = false;
  #isAsking = false;

  /** `kept` holds unsent items across reloads. */
  constructor(session, kept, changed) {
    this.session = session;
    this.outbox = kept.of(session);
    this.#kept = kept;
    this.#path = `sessions/${encodeURIComponent(session)}`;
    this.#changed = changed;
  }

  get lastId() {
    return this.messages.at(-1)?.id ?? 0;
  }

  /** The reply whose question stands: every reply carries what is pending when it is given.
   * Once staff have written, what the customer answers is theirs, until the question is put again. */
  get standing() {
    const last = this.messages.findLast((message) => message.role !== "customer");
    return last?.role === "agent" && last.status !== "escalated" ? last : undefined;
  }

  listen() {
    this.stop();
    const stream = (this.#stream = new EventSource(url(`${this.#path}/events?after=${this.lastId}`)));
    stream.onmessage = (event) => this.#take([JSON.parse(event.data)]);
    stream.onopen = () => {
      if (this.outage) this.flush();
      this.#set({ outage: null });
    };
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
      this.#kept.put(item);
      this.#set({ step: null });
      try {
        await call(`${this.#path}/${item.route}`, item.body);
        await this.#catchUp();
      } catch (failure) {
        this.failure = Object.assign(failure, { text: item.text });
      }
      if (!this.failure?.mayPass) this.#kept.drop(this.outbox.shift());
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
    this.outbox.push(Object.assign(item, { id: newId(), session: this.session, at: new Date().toJSON(), isSecret: this.wantsSecret }));
    this.#kept.put(item);
    this.#changed(this);
    this.flush();
  }

  async #catchUp() {
    await this.#take(await call(`${this.#path}/messages?after=${this.lastId}`));
  }

  async #take(messages) {
    const news = messages.filter(({ id }) => id > this.lastId);
    this.#set({ messages: [...this.messages, ...news] });
    if (news.length) this.#kept.set(`read:${this.session}`, this.lastId);
    if (news.length && !this.#isAsking) await this.#findWhatWaits();
  }

  async #findWhatWaits() {
    this.#isAsking = true;
    for (let asOf; asOf !== this.lastId; ) {
      asOf = this.lastId;
      Object.assign(this, await call(`console/${this.#path}/waiting`).catch(() => null));
    }
    this.#isAsking = false;
    this.#changed(this);
  }

  #set(changes) {
    this.#changed(Object.assign(this, changes));
  }
}
