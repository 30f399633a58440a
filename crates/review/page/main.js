// Turns keys and clicks into actions.

import { goBack, visit } from "./address.js";
import { board, isAsking, item, onBoard, place, placing, showWhole, zoom } from "./editor.js";
import { decideSelected, gallery } from "./gallery.js";
import { clickedPoint } from "./pictures.js";
import { advance, answer, arrive, decide, readAt, switchView, takeBack, undo } from "./review.js";
import { $ } from "./text.js";
import { interrupt, once, perform } from "./turns.js";
import { brighten } from "./viewer.js";

/** An answer may decide the grid, so it waits as a decision does. */
const digitAction = (digit) => (isAsking ? once("seen", () => isAsking && answer(Number(digit))) : onBoard(() => board.type(digit)));
const isAskingRole = () => isAsking && board.seen.next.step === "ask_role";
const roleAction = (isClue) => once("seen", () => isAskingRole() && answer(board.seen.next.digit, isClue));
const actionNamed = (name) => (/^\d$/.test(name) ? digitAction(name) : ACTIONS[name]);

const ACTIONS = {
  accept: once("seen", () => {
    if (gallery) return decideSelected(true);
    if (isAsking) return showWhole(true);
    if (!item || placing) return null;
    if (!item.photo) return interrupt("A grid cannot be accepted without its photo.");
    const { seen, digits, givens } = board;
    return decide({ verdict: "accepted", digits, givens, ...(seen.placed && { corners: seen.corners, pencil: seen.pencil, handwritten: board.handwritten }) });
  }),
  reject: once("seen", () => (gallery ? decideSelected(false) : item && decide({ verdict: "rejected" }))),
  takeBack: once("seen", () => item?.decision && takeBack()),
  next: advance,
  back: () => goBack().then(arrive),
  undo,
  gallery: switchView,
  turn: () => item && !placing && readAt([...board.seen.corners.slice(1), board.seen.corners[0]], true),
  corners: () => {
    if (!item) return;
    showWhole(true);
    place([]);
  },
  cancel: () => item && place(null),
  zoomIn: () => item && zoom(1),
  zoomOut: () => item && zoom(-1),
  brighten,
  style: onBoard(() => board.switchStyle()),
  up: onBoard(() => board.move(-1, 0)),
  down: onBoard(() => board.move(1, 0)),
  left: onBoard(() => board.move(0, -1)),
  right: onBoard(() => board.move(0, 1)),
  clue: roleAction(true),
  entry: roleAction(false),
  whole: () => item && showWhole(isAsking),
};

const KEYS = {
  Enter: "accept", x: "reject", t: "takeBack", n: "next", b: "back", u: "undo", g: "gallery", w: "whole",
  c: "corners", r: "turn", Escape: "cancel", "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", l: "brighten",
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right", " ": "style", Backspace: "0", Delete: "0",
  ...Object.fromEntries([..."0123456789"].map((digit) => [digit, digit])),
};
const ROLE_KEYS = { c: "clue", e: "entry" };

addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.target.closest("header :is(input, select)")) return ["Enter", "Escape"].includes(key) && event.target.blur();
  if (event.target.closest("button, a") && ["Enter", " "].includes(key)) return event.repeat && event.preventDefault();
  if (gallery && (key === " " || key.startsWith("Arrow"))) return;
  // Past the last marked cell, Tab leaves the board.
  const marked = key === "Tab" && event.target === $("board") ? board.nextMarked(event.shiftKey ? -1 : 1) : undefined;
  const jump = marked === undefined ? null : onBoard(() => (board.cursor = marked));
  const action = event.ctrlKey || event.metaKey ? key === "z" && ACTIONS.undo : !event.altKey && (jump ?? actionNamed((isAskingRole() && ROLE_KEYS[key]) || KEYS[key]));
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not decide about grids that nobody has seen.
  if (!event.repeat || key.startsWith("Arrow")) perform(action, event);
});

$("photo").addEventListener("click", (event) =>
  perform(async () => {
    if (!placing || !item.photo) return;
    const corners = [...placing, clickedPoint($("photo"), item.photo, event)];
    place(corners.length < 4 ? corners : []);
    if (corners.length === 4) await readAt(corners, false);
  }),
);
for (const digit of "1234567890") {
  const key = Object.assign(document.createElement("button"), { textContent: digit === "0" ? "⌫" : digit, tabIndex: -1 });
  Object.assign($("keypad").appendChild(key), { ariaLabel: digit === "0" ? "Empty" : digit }).dataset.action = digit;
}
for (const button of document.querySelectorAll("[data-action]")) {
  // A click leaves the keys to the board.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", (event) => perform(actionNamed(button.dataset.action), event));
}
$("filters").addEventListener("change", ({ target }) => {
  if (target === $("status")) $("reason").value = "";
  // A file is looked for among all, and what is found is shown side by side.
  const isSearch = target === $("name") && target.value !== "";
  if (isSearch && $("status").value === "") [$("status").value, $("decided").checked] = ["all", true];
  const fields = Object.fromEntries(["status", "reason", "confidence", "name"].map((field) => [field, $(field).value.trim()]));
  target.blur();
  const place = { ...fields, decided: $("decided").checked, view: (gallery || isSearch) && "gallery" };
  perform(() => {
    visit(place);
    return arrive();
  });
});
$("ask").checked = localStorage.ask !== "false";
$("ask").addEventListener("change", () => {
  localStorage.ask = $("ask").checked;
  $("ask").blur();
  perform(() => item && showWhole(false));
});
$("reviewer").value = localStorage.reviewer ?? "";
$("reviewer").addEventListener("change", () => (localStorage.reviewer = $("reviewer").value));
addEventListener("popstate", () => perform(arrive));
perform(arrive);
