// The staff page's address, such as `#inbox=ID&queue=finance`. It holds all that a link or Back needs.

export function address() {
  const [[section, id] = [], ...filters] = new URLSearchParams(location.hash.slice(1));
  return { section, id, filters: Object.fromEntries(filters) };
}

/** A query string of the values that are set. */
export const query = (values) => `${new URLSearchParams(Object.entries(values).filter(([, value]) => value != null))}`;

export function link(section, id, filters = {}) {
  return `#${[id ? query({ [section]: id }) : section, query(filters)].filter(Boolean).join("&")}`;
}

/** Changes the filters in place, so that Back does not retrace each keystroke. */
export function refilter(changes) {
  const { section = "inbox", id, filters } = address();
  location.replace(link(section, id, { ...filters, ...changes }));
}
