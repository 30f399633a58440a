// Keeps the grids that follow the shown one ready, with their photos decoded.

import { api, query, request } from "./api.js";

const AHEAD = 3;

/** A grid with its photo, or with why that cannot be had. */
export async function load(id) {
  const photo = request(`items/${id}/photo`).then(async (reply) => ({ photo: await createImageBitmap(await reply.blob()) }));
  const [item, picture] = await Promise.all([api(`items/${id}`), photo.catch((error) => ({ photoError: error.message }))]);
  return { ...item, ...picture };
}

export class Queue {
  /** By id, in their order. */
  #ready = new Map();
  #following;
  #shown = null;

  constructor(filter) {
    this.filter = filter;
  }

  /** Without an id, it goes on from the start. A failure here shows when the next grid is needed. */
  follow(id) {
    this.#shown = id;
    const own = api(`items?${query({ ...this.filter, after: id, count: AHEAD })}`).then((items) => {
      if (own === this.#following) this.#ready = new Map(items.map(({ id }) => [id, this.#ready.get(id) ?? load(id).catch(() => null)]));
    });
    this.#following = own;
    own.catch(() => {});
    return own;
  }

  /** Null at the end. */
  async next() {
    await this.#following.catch(() => this.follow(this.#shown));
    const [id, item] = this.#ready.entries().next().value ?? [];
    this.#ready.delete(id);
    return id ? ((await item) ?? load(id)) : null;
  }
}
