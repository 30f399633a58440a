// Shows a page of the queue as thumbnails, and decides about those that are selected.

import { linkTo } from "./address.js";
import { api, query, run } from "./api.js";
import { choices, keepChoices } from "./memory.js";
import { showProgress } from "./progress.js";
import { reviewer } from "./queue.js";
import { $, badgeOf, nameOf, percent } from "./text.js";
import { notify } from "./turns.js";

const TILES = 48;

/** What is shown: the `filter`, the grid that its `items` come `after`, and how many the filter leaves `undecided`. */
export let gallery = null;

const boxes = () => [...$("tiles").querySelectorAll("input:enabled")];
const selected = () => boxes().filter((box) => box.checked).map((box) => box.value);

export function closeGallery() {
  gallery = null;
  document.body.classList.remove("browsing");
  $("tiles").replaceChildren();
}

export async function openGallery(filter, after) {
  const [items, { total, decided }] = await Promise.all([api(`items?${query({ ...filter, after, count: TILES })}`), showProgress(filter)]);
  const undecided = ["accepted", "rejected"].includes(filter.status) ? 0 : total - decided;
  gallery = { filter, after, items, undecided, isLast: items.length < TILES };
  document.body.classList.add("browsing");
  const tiles = items.map(tile);
  $("tiles").replaceChildren(...tiles);
  $("all-count").textContent = undecided.toLocaleString();
  $("shown").checked = $("all").checked = false;
  scrollTo(0, 0);
  countSelected();
  fetchThumbnails(gallery, tiles);
}

function tile(item) {
  const tile = $("tile").content.firstElementChild.cloneNode(true);
  const part = (selector) => tile.querySelector(selector);
  part("a").href = linkTo({ ...gallery.filter, grid: item.id });
  part("a").ariaLabel = part("label").title = part("b").textContent = nameOf(item);
  part("small").textContent = item.confidence === null ? "" : percent(item.confidence);
  Object.assign(part("input"), { value: item.id, disabled: Boolean(item.decision) });
  Object.assign(part(".badge"), badgeOf(item));
  return tile;
}

/** One at a time and in their source's order, which reads an archive only once. */
async function fetchThumbnails(own, tiles) {
  const inOrder = [...own.items.entries()].sort(([, a], [, b]) => a.source.localeCompare(b.source) || a.item - b.item);
  for (const [index, { id }] of inOrder) {
    if (own !== gallery) return;
    const image = Object.assign(tiles[index].querySelector("img"), { src: `api/${run}/items/${id}/thumbnail` });
    await image.decode().catch(() => (image.alt = "The photo cannot be read"));
  }
}

function countSelected() {
  const count = $("all").checked ? gallery.undecided : selected().length;
  $("selected").textContent = gallery.items.length > 0 ? `${count.toLocaleString()} selected` : "No grid fits the filter.";
}

export async function decideSelected(accept) {
  const { filter, after, undecided } = gallery;
  const [isAll, grids] = [$("all").checked, selected()];
  const count = isAll ? undecided : grids.length;
  if (count === 0) return notify("Select some grids first.");
  if (isAll && !confirm(`${accept ? "Accept" : "Reject"} all ${count.toLocaleString()} grids, also those that are not shown?`)) return null;
  const { revisions } = await api(`decisions?${query(filter)}`, { accept, reviewer: reviewer(), ...(isAll ? { all: count } : { grids }) });
  const saved = revisions.end - revisions.start;
  if (saved > 0) keepChoices([...choices(), { revisions }]);
  await openGallery(filter, after);
  const rest = saved < count ? ` The other ${count - saved} have no reading, or were decided meanwhile.` : "";
  return notify(`${saved.toLocaleString()} ${accept ? "accepted" : "rejected"}; U takes that back.${rest}`);
}

$("gallery").addEventListener("change", ({ target }) => {
  const isMany = !$("tiles").contains(target);
  if (isMany) boxes().forEach((box) => (box.checked = target.checked));
  for (const other of [$("shown"), $("all")].filter((other) => other !== target)) other.checked = false;
  countSelected();
});
