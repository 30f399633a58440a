// Keeps the next few grids ready, with their photos decoded.

import { api, query, request } from "./api.js";

const AHEAD = 4;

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
  #last = null;
  #filling = Promise.resolve();

  constructor(filter) {
    this.filter = filter;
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
    return api(`progress?${query(this.filter)}`);
  }

  #fill(wanted) {
    const fill = async () => {
      const count = wanted - this.#ready.length;
      for (const item of count > 0 ? await api(`items?${query({ ...this.filter, after: this.#last, count })}`) : []) {
        this.#ready.push(withPhoto(item));
        this.#last = item.id;
      }
    };
    return (this.#filling = this.#filling.then(fill, fill));
  }
}
