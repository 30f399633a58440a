// Holds the shown grid against other reviewers, and keeps the photos of those that follow decoded.

import { api, query, request } from "./api.js";
import { $ } from "./text.js";

/** Milliseconds that the shown grid has for being drawn, before later photos are fetched. */
const HEAD_START = 150;

const tab = (sessionStorage.tab ??= Math.random().toString(36).slice(2));
/** By their grid's id. */
let photos = new Map();

export const reviewer = () => $("reviewer").value.trim() || null;

const fetchPhoto = (id) =>
  request(`items/${id}/photo`)
    .then(async (reply) => ({ photo: await createImageBitmap(await reply.blob()) }))
    .catch((error) => ({ photoError: error.message }));

const fetchSoon = (id) => new Promise((due) => setTimeout(due, HEAD_START)).then(() => fetchPhoto(id));

/** A grid with its photo, or with why that cannot be had. */
export async function load(id, known) {
  const [item, ready] = await Promise.all([known ?? api(`items/${id}`), photos.get(id)]);
  return { ...item, ...(ready?.photo ? ready : await fetchPhoto(id)) };
}

/** Each hold replaces the one before, so they are sent in turn. */
let latest = Promise.resolve();

/** Holds the `shown` grid, or none; or `onward`, the next free one after it. Returns which that is, and who else has it. */
export function hold(filter, shown, onward = false) {
  const ask = async () => {
    const share = await api(`hold?${query(filter)}`, { tab, reviewer: reviewer(), shown, onward });
    const wanted = share.shown ? [...(onward ? [share.shown] : []), ...share.ahead] : [];
    photos = new Map(wanted.map((id) => [id, photos.get(id) ?? (id === share.shown ? fetchPhoto(id) : fetchSoon(id))]));
    return share;
  };
  return (latest = latest.then(ask, ask));
}

addEventListener("pagehide", () => request("hold", { tab }, { keepalive: true }).catch(() => {}));
