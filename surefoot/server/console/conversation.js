// The customer's side of one session: its messages, and what is still to be sent. No drawing.

import { call, newId, url } from "./api.js";

const RECONNECT_MS = 3000;
const RATE_LIMIT_MS = 60_000;

export class Conversation {
  messages = [];
  outbox;
  /** What waits for staff, each as `{id, kind, summary}`. */
  cases = [];
  /** The staff's own offer, if it waits. Its buttons stay, whoever has spoken since. */
  offer = null;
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
  #retry;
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

  /** Notes that the customer has seen what has arrived, or only the part up to their own last line. */
  markRead(isOnScreen) {
    const last = this.messages.findLast(({ role }) => isOnScreen || role === "customer")?.id ?? 0;
    if (last > this.#kept.get(`read:${this.session}`)) this.#kept.set(`read:${this.session}`, last);
  }

  /** `label` is what the customer saw, if they pressed a choice. */
  send(text, { label, attachments = [] } = {}) {
    // Left out, the id would default to a question that may not have reached this screen.
    const pending_id = this.standing?.pending?.id ?? "none";
    this.#queue({ route: "messages", text, label, body: { text, attachments, pending_id, message_id: newId() } });
  }

  press(button, pending_id, label) {
    this.#queue({ route: button, button, label, body: { pending_id } });
  }

  /** Sends the outbox in order, and tries again until it is empty. An item keeps its id, so that is safe. */
  async flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#retry);
    // A failure that may pass stays on show during the next try, so that the page does not flicker.
    if (!this.failure?.mayPass) this.failure = null;
    for (let isStuck = false; this.outbox.length && !isStuck; ) {
      const [item] = this.outbox;
      item.after ??= this.lastId;
      this.#kept.put(item);
      this.#set({ step: null });
      try {
        await call(`${this.#path}/${item.route}`, item.body);
        await this.#catchUp();
        if (this.failure?.mayPass) this.failure = null;
      } catch (failure) {
        // A customer whose login has run out can log in again.
        isStuck = failure.mayPass ||= failure.status === 401;
        if (!isStuck || failure.status !== this.failure?.status) this.failure = Object.assign(failure, { text: item.text });
      }
      if (isStuck) this.#retry = setTimeout(() => this.flush(), this.failure.status === 429 ? RATE_LIMIT_MS : RECONNECT_MS);
      else this.#kept.drop(this.outbox.shift());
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
