export class Refusal extends Error {
  constructor(message, status, details = {}) {
    super(message);
    Object.assign(this, { status, details });
  }
}

const STOPPED = "facekin has stopped. Start it again, and open the new address that it prints.";

async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => null);
  // A restarted server has a new secret, and turns this page away.
  if (!response || response.status === 403) throw new Refusal(STOPPED, 0);
  const body = await response.json();
  if (!response.ok) throw new Refusal(body.error, response.status, body);
  return body;
}

export function query(values) {
  const text = String(new URLSearchParams(Object.entries(values).filter(([, v]) => v != null && v !== "")));
  return text && `?${text}`;
}

export const get = (path, values = {}) => call(path + query(values));
export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });
export const upload = (path, file) => call(path, { method: "POST", body: file });
