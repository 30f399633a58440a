// What has been typed on a grid and not saved yet. The browser keeps it, so it is there when the grid comes up again.

import { run } from "./api.js";

const key = (id) => `draft ${run} ${id}`;

export const draftOf = (id) => JSON.parse(localStorage.getItem(key(id)));

export function keepDraft(id, draft) {
  if (draft) localStorage.setItem(key(id), JSON.stringify(draft));
  else localStorage.removeItem(key(id));
}
