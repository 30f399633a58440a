// Talks to the server, and keeps the next few grids ready with their photos decoded.

const AHEAD = 4;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(`api/${path}`, body === undefined ? {} : post).catch(() => {
    throw new Refusal(0, "The server does not answer");
  });
  if (!reply.ok) throw new Refusal(reply.status, await reply.text());
  return reply;
}

export const api = async (path, body) => (await request(path, body)).json();

/** The item with its photo, or with why that cannot be had. */
export async function withPhoto(item) {
  try {
    return { ...item, photo: await createImageBitmap(await (await request(`items/${item.id}/photo`)).blob()) };
  } catch (error) {
    return { ...item, photoError: error.message };
  }
}

export class Queue {
  #ready = [];
  #from = 0;
  #filling = Promise.resolve();

  constructor(filter) {
    this.filter = new URLSearchParams(Object.entries(filter).filter(([, value]) => value));
  }

  /** Null at the end. */
  async next() {
    if (this.#ready.length === 0) await this.#fill(1);
    const item = this.#ready.shift() ?? null;
    // A failure here shows when the grid is needed.
    this.#fill(AHEAD).catch(() => {});
    return item;
  }

  putBack(item) {
    this.#ready.unshift(item);
  }

  progress() {
    return api(`progress?${this.filter}`);
  }

  #fill(wanted) {
    const fill = async () => {
      const count = wanted - this.#ready.length;
      for (const item of count > 0 ? await api(`items?${this.filter}&from=${this.#from}&count=${count}`) : []) {
        this.#ready.push(withPhoto(item));
        this.#from = item.position + 1;
      }
    };
    return (this.#filling = this.#filling.then(fill, fill));
  }
}
