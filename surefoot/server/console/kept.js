// What the browser keeps for one customer: their session, their draft, and what is still unsent.

export function keptFor(customer) {
  const site = `surefoot:${new URL(".", location).pathname}:`;
  const prefix = `${site}${JSON.stringify(customer)}:`;
  // Each unsent item has a key of its own, so that two tabs can't overwrite each other's.
  const unsent = () => Object.keys(localStorage).filter((key) => key.startsWith(`${prefix}unsent:`))
    .map((key) => JSON.parse(localStorage.getItem(key))).sort((a, b) => a.at.localeCompare(b.at));
  return {
    get: (name) => localStorage.getItem(prefix + name),
    set: (name, value) => (value ? localStorage.setItem(prefix + name, value) : localStorage.removeItem(prefix + name)),
    put: (item) => item.isSecret || localStorage.setItem(`${prefix}unsent:${item.id}`, JSON.stringify(item)),
    drop: (item) => localStorage.removeItem(`${prefix}unsent:${item.id}`),
    of: (session) => unsent().filter((item) => item.session === session),
    sessions: () => new Set(unsent().map((item) => item.session)),
    /** Takes over a guest's unsent messages in a session that is now this customer's. Their buttons lapse. */
    adopt(session) {
      for (const key of Object.keys(localStorage).filter((key) => key.startsWith(site) && !key.startsWith(prefix) && /":unsent:\w+$/.test(key))) {
        const item = JSON.parse(localStorage.getItem(key));
        if (item.session !== session) continue;
        localStorage.removeItem(key);
        if (!item.button) this.put(item);
      }
    },
  };
}
