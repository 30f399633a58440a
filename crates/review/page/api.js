// Talks to the server, always about the run that it had when the page was loaded.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const run = await (await fetch("api/run")).json();

export async function request(path, body, options = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), ...options };
  const reply = await fetch(`api/${run}/${path}`, body === undefined ? {} : post).catch(() => {
    throw new Refusal(0, "The server does not answer");
  });
  if (!reply.ok) throw new Refusal(reply.status, await reply.text());
  return reply;
}

export const api = async (path, body) => (await request(path, body)).json();

/** Without the values that are empty. */
export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));
