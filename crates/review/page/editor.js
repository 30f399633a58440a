// Shows one grid: its photo, the photo straightened, and the reading that is being edited.

import { current, linkTo } from "./address.js";
import { api } from "./api.js";
import { Board, indexOf, middle } from "./board.js";
import { draftOf, keepDraft } from "./memory.js";
import { drawPhoto, drawStraight } from "./pictures.js";
import { drawQuestion } from "./question.js";
import { $, badgeOf, nameOf, percent } from "./text.js";
import { once, perform, present } from "./turns.js";
import { centreOn, magnification, zoomBy } from "./viewer.js";

/** The grid on the page, if there is one. */
export let item = null;
export let board = null;
/** The corners so far, while they are being placed. */
export let placing = null;
/** Whether one cell is shown in place of the whole grid; and whether the reviewer has asked for the whole. */
export let isAsking = false;
let isWholeWanted = false;
/** The reading that the pictures have been drawn for. */
let drawn = null;

export async function edit(next) {
  const accepted = next?.decision?.verdict === "accepted" ? next.decision : null;
  const placed = accepted?.corners && { corners: accepted.corners, pencil: accepted.pencil, placed: true };
  const reread = placed && (await api(`items/${next.id}/corners`, { corners: placed.corners, ordered: true }).catch(() => null));
  [item, isAsking, isWholeWanted] = [next, false, Boolean(next?.decision)];
  document.body.classList.remove("asking");
  $("work").hidden = !item;
  document.body.dataset.item = item?.id ?? "";
  if (!item) return;
  Object.assign($("badge"), badgeOf(item));
  Object.assign($("file"), { textContent: nameOf(item), title: item.source });
  $("take-back").hidden = !item.decision;
  const link = ({ id, grid }) => Object.assign(document.createElement("a"), { href: linkTo({ ...current(), grid: id }), textContent: `grid ${grid + 1}` });
  $("others").replaceChildren(...item.others.map(link));
  board = new Board({ ...(reread || item), ...placed, photo: undefined }, accepted);
  board.change(draftOf(item.id));
  changed();
  if (!document.activeElement.closest("header")) $("board").focus({ preventScroll: true });
}

/** With null, it shows the grid's own corners. */
export function place(corners) {
  placing = corners ?? (board.seen.corners ? null : []);
  $("work").classList.toggle("placing", Boolean(placing));
  drawPhoto($("photo"), item.photo, placing ?? board.seen.corners, item.others, magnification());
  const ask = `Click the grid's four corners (${4 - placing?.length} to go), or press X if there is no Sudoku here.`;
  $("photo-caption").textContent = item.photoError ?? (placing ? ask : `Confidence ${percent(board.seen.confidence ?? 1)}`);
}

/** Or with `false`, the question again. */
export function showWhole(isWanted) {
  isWholeWanted = isWanted;
  changed();
  $("board").focus({ preventScroll: true });
}

export function zoom(steps) {
  zoomBy(steps);
  place(placing);
  if (!placing) drawBoard();
}

/** Answers can overtake each other, so one counts only for the grid that it was asked of. */
export async function changed() {
  const [asked, { seen, digits, givens }] = [board, board];
  const wasAsking = isAsking;
  isAsking = seen.next.step.startsWith("ask") && $("ask").checked && Boolean(item.photo) && !isWholeWanted && !board.isEdited;
  document.body.classList.toggle("asking", isAsking);
  if (isAsking) board.cursor = indexOf(seen.next);
  if (seen !== drawn || isAsking !== wasAsking) {
    drawn = seen;
    if (isAsking) drawQuestion(item.photo, seen);
    $("detail").textContent = item.decision ? `By ${item.decision.reviewer}.` : (seen.detail ?? "");
    drawStraight($("straight"), item.photo, seen.lattice);
    zoomBy(null);
    place(null);
    present();
  }
  drawBoard();
  keepDraft(item.id, board.draft);
  const check = await api("check", { digits, givens }).catch(() => null);
  if (asked === board && digits === board.digits && givens === board.givens) {
    board.check = check;
    drawBoard();
  }
}

/** Makes an action of a change to the board. */
export const onBoard = (change) =>
  once("shown", () => {
    if (!item || placing || isAsking) return;
    change();
    changed();
    $("board").focus({ preventScroll: true });
  });

function drawBoard() {
  for (let cell = 0; cell < 81; cell++) {
    const { text, style, mark = "", note = "", doubt = "", why } = board.describe(cell);
    const classes = `${mark} ${doubt && "doubtful"} ${cell === board.cursor ? "cursor" : ""}`;
    Object.assign($("board").children[cell], { className: `${style} ${classes}`, textContent: text });
    Object.assign($("board").children[cell].dataset, { note, doubt });
    $("marks").children[cell].className = classes;
    if (cell === board.cursor) {
      $("cell-caption").textContent = `Row ${Math.floor(cell / 9) + 1}, column ${(cell % 9) + 1}${why && `: ${why}`}`;
    }
  }
  [$("rules").textContent, $("rules").className] = board.summary();
  if (item.photo && board.seen.lattice && !placing) centreOn(item.photo, middle(board.seen.lattice, board.cursor));
}

for (const cells of [$("board"), $("marks")]) {
  for (let cell = 0; cell < 81; cell++) {
    cells.appendChild(document.createElement("div")).addEventListener("click", (event) => perform(onBoard(() => (board.cursor = cell)), event));
  }
}
