// Goes from grid to grid, and saves and takes back the decisions about them.

import { current, settleOn, visit } from "./address.js";
import { api } from "./api.js";
import { board, changed, edit, item, place, placing } from "./editor.js";
import { closeGallery, gallery, openGallery } from "./gallery.js";
import { choices, keepChoices, keepDraft } from "./memory.js";
import { showProgress } from "./progress.js";
import { hold, load, reviewer } from "./queue.js";
import { $ } from "./text.js";
import { interrupt, notify, present } from "./turns.js";

/** In an address, it stands for the end of the queue. */
const END = "end";
/** In milliseconds: how often the shown grid is held anew, and for how long after the reviewer's last sign of life. */
const RENEWAL = 10_000;
const ABSENCE = 300_000;

let filter = {};
let activeAt = 0;
/** The address whose content is shown. */
let arrived = null;
/** The grid on whose photo the shown one's corners were placed, if that is another. */
let origin = null;

/** Shows what the address names, or else the queue's first grid. */
export async function arrive() {
  if (location.hash === arrived) return;
  const { grid, view, after, isForeign, ...rest } = current();
  if (isForeign) notify("That address was of another run than the one that is being reviewed here.");
  filter = rest;
  for (const field of ["status", "confidence", "name"]) $(field).value = filter[field] ?? "";
  $("decided").checked = Boolean(filter.decided);
  if (view === "gallery") return browse(after);
  return grid ? show(grid === END ? null : await load(grid), settleOn) : goOnFrom(null, settleOn);
}

async function browse(after) {
  await openGallery(filter, after);
  await edit(null);
  [arrived, origin, $("done").hidden] = [location.hash, null, true];
  present();
  keepCompany();
}

/** Goes to the gallery, or back to one grid at a time. */
export function switchView() {
  visit({ ...filter, view: !gallery && "gallery" });
  return arrive();
}

async function show(next, note = visit, share = null) {
  note({ ...filter, grid: next?.id ?? END });
  [arrived, origin, activeAt] = [location.hash, null, performance.now()];
  await edit(next);
  closeGallery();
  $("done").hidden = Boolean(next);
  $("company").textContent = "";
  present();
  keepCompany(share);
}

/** A failure here shows with the next step. */
async function keepCompany(known) {
  const share = known ?? (await hold(filter, item?.id).catch(() => null));
  if (!share || share.shown !== (item?.id ?? null)) return;
  $("company").textContent = share.with.length > 0 ? `Also open for ${share.with.join(", ")}` : "";
  showProgress(filter, share.colleagues).catch(() => {});
}

async function goOnFrom(id, note) {
  const share = await hold(filter, id, true);
  return show(share.shown && (await load(share.shown, share.item)), note, share);
}

export async function advance() {
  if (!gallery) return origin ? show(await load(origin)) : goOnFrom(item?.id);
  visit({ ...filter, view: "gallery", after: !gallery.isLast && gallery.items.at(-1).id });
  return arrive();
}

/** Corners that lie on another grid of the page, or on none, lead to that grid or to a new one. */
export async function readAt(corners, ordered) {
  const [seen, shown] = [await api(`items/${item.id}/corners`, { corners, ordered }), item];
  if (seen.id !== shown.id) {
    await show({ ...(await api(`items/${seen.id}`)), photo: shown.photo });
    origin = shown.id;
    notify(item.corners || item.decision ? "That is another of this page's grids." : "That is a further grid on this page. Accept it to add it.");
  }
  board.readAnew(seen);
  changed();
}

/** Returns the grid as it is afterwards; or null, having shown that someone else decided first. */
async function save(route, body) {
  try {
    const saved = await api(`items/${item.id}/${route}`, { revision: item.revision, reviewer: reviewer(), ...body });
    return { ...item, ...saved };
  } catch (error) {
    if (error.status !== 409) throw error;
    await show({ ...item, ...(await api(`items/${item.id}`)) });
    const shown = board.draft ? "What you typed is still here, and U shows theirs" : "Theirs is shown";
    interrupt(`${error.message}, so yours was not saved. ${shown}; decide again to replace it.`);
    return null;
  }
}

/** Of the cell that is being asked about. */
export async function answer(digit, isClue = null) {
  const { next: { row, col }, answers } = board.seen;
  const seen = await api(`items/${item.id}/answers`, { answers: [...answers, { row, col, digit, is_clue: isClue }] });
  const { digits, givens } = seen;
  if (seen.next.step === "accept") {
    // In case that cannot be saved. Undo comes back to the last question.
    keepDraft(item.id, { seen, digits, givens });
    return decide({ verdict: "accepted", digits, givens, checked: "cells" });
  }
  board.change({ seen, digits, givens, check: null });
  if (seen.next.step === "show_whole") notify("The answers do not settle this grid. Check it whole.");
  return void changed();
}

export async function decide(verdict) {
  const saved = await save("decision", verdict);
  if (!saved) return;
  keepChoices([...choices(), { id: saved.id, revision: saved.revision, draft: board.draft }]);
  keepDraft(item.id, null);
  await advance();
}

/** Of the shown grid's decision, whoever made it. */
export async function takeBack(revision = item.revision) {
  const restored = await save("undo", { revision });
  const own = choices().find((choice) => choice.id === item.id && choice.revision === revision);
  keepChoices(choices().filter((choice) => choice.revision !== revision));
  if (!restored) return;
  if (own) keepDraft(item.id, own.draft);
  await show(restored);
}

async function takeBackMany(revisions) {
  const count = await api("undo", { revisions, reviewer: reviewer() });
  keepChoices(choices().slice(0, -1));
  arrived = null;
  await arrive();
  notify(`${count.toLocaleString()} taken back.`);
}

/** Takes back the last of these that there is: a corner, a change to the board, a further grid, a decision. */
export async function undo() {
  if (item && placing?.length) return place(placing.slice(0, -1));
  if (item && placing && board.seen.corners) return place(null);
  if (item && board.undo()) return void changed();
  if (origin) return advance();
  const last = choices().at(-1);
  if (!last) return null;
  if (last.revisions) return takeBackMany(last.revisions);
  await show(await load(last.id));
  return item.decision ? takeBack(last.revision) : keepChoices(choices().slice(0, -1));
}

for (const sign of ["keydown", "pointerdown", "pointermove"]) addEventListener(sign, () => (activeAt = performance.now()));
setInterval(() => performance.now() - activeAt < ABSENCE && document.body.ariaBusy !== "true" && keepCompany(), RENEWAL);
