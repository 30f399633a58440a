// What the browser keeps through a reload: typing that has not been saved, and the decisions that undo takes back.

import { run } from "./api.js";

const MAX_CHOICES = 500;
const CHOICES = `choices ${run}`;
const key = (id) => `draft ${run} ${id}`;

export const draftOf = (id) => JSON.parse(localStorage.getItem(key(id)));

export function keepDraft(id, draft) {
  if (draft) localStorage.setItem(key(id), JSON.stringify(draft));
  else localStorage.removeItem(key(id));
}

/** The decisions that have been made in this tab, the latest last. */
export const choices = () => JSON.parse(sessionStorage.getItem(CHOICES)) ?? [];

export const keepChoices = (all) => sessionStorage.setItem(CHOICES, JSON.stringify(all.slice(-MAX_CHOICES)));
