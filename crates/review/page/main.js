// Shows one grid at a time, and turns keys and clicks into edits and decisions.

import { api } from "./api.js";
import { Board } from "./board.js";
import { draftOf, keepDraft } from "./drafts.js";
import { clickedPoint, drawPhoto, drawStraight } from "./pictures.js";
import { Queue, withPhoto } from "./queue.js";
import { interrupt, notify, once, perform, present } from "./turns.js";

const $ = (id) => document.getElementById(id);
const words = (code) => code.replaceAll("_", " ");
const percent = (share) => `${Number((100 * share).toPrecision(3))}%`;

let queue;
/** The grid on the page, or null at the end of the queue. */
let item = null;
let board = null;
/** The reading that the pictures have been drawn for. */
let drawn = null;
/** The corners so far, while they are being placed. */
let placing = null;
/** Whether the grid was reached by placing corners on another one's page. */
let isDetour = false;
/** The ids of the grids that have been left. */
const behind = [];
/** The decisions that have been made here, each with what had been typed for it. */
const choices = [];

async function show(next) {
  const accepted = next?.decision?.verdict === "accepted" ? next.decision : null;
  const placed = accepted?.corners && { corners: accepted.corners, pencil: accepted.pencil, placed: true };
  const reread = placed && (await api(`items/${next.id}/corners`, { corners: placed.corners, ordered: true }).catch(() => null));
  [item, isDetour] = [next, false];
  [$("work").hidden, $("done").hidden] = [!item, Boolean(item)];
  if (item) {
    const standing = item.decision?.verdict ?? item.reason ?? item.status;
    Object.assign($("badge"), { className: `badge ${standing}`, textContent: words(standing) });
    $("file").textContent = [item.file, item.page && `page ${item.page + 1}`, item.others.length && `grid ${item.grid + 1}`].filter(Boolean).join(", ");
    $("file").title = item.source;
    board = new Board({ ...(reread || item), ...placed, photo: undefined }, accepted);
    board.change(draftOf(item.id));
    changed();
  }
  present();
  document.body.dataset.item = item?.id ?? "";
  showProgress().catch(() => {});
}

/** Corners that lie on another grid of the page, or on none, lead to that grid or to a new one. */
async function readAt(corners, ordered) {
  const seen = await api(`items/${item.id}/corners`, { corners, ordered });
  if (seen.id !== item.id) {
    const other = { ...(await api(`items/${seen.id}`)), photo: item.photo };
    behind.push(item.id);
    await show(other);
    isDetour = true;
    notify(board.seen.corners ? "That is another of this page's grids." : "That is a further grid on this page. Accept it to add it.");
  }
  board.readAnew(seen);
  changed();
}

function place(corners) {
  placing = corners;
  $("work").classList.toggle("placing", Boolean(placing));
  drawPhoto($("photo"), item.photo, placing ?? board.seen.corners, item.others);
  const ask = `Click the grid's four corners (${4 - placing?.length} to go), or press X if there is no Sudoku here.`;
  $("photo-caption").textContent = item.photoError ?? (placing ? ask : `Confidence ${percent(board.seen.confidence ?? 1)}`);
}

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
}

/** Answers can overtake each other, so one counts only for the grid that it was asked of. */
async function changed() {
  const [asked, { seen, digits, givens }] = [board, board];
  if (seen !== drawn) {
    drawn = seen;
    $("detail").textContent = item.decision ? `By ${item.decision.reviewer}.` : (seen.detail ?? "");
    drawStraight($("straight"), item.photo, seen.lattice);
    place(seen.corners ? null : []);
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

async function showProgress() {
  const { run, reviewer, total, decided, reasons, sample } = await queue.progress();
  const left = total - decided;
  const bound = sample && `With 95% confidence, at most ${percent(sample.at_most)} of the solved grids are wrong${left ? ", counting those as wrong" : ""}.`;
  $("run").textContent = run;
  $("reviewer").placeholder = reviewer;
  $("filters").hidden = Boolean(sample);
  $("count").textContent = [`${decided.toLocaleString()} of ${total.toLocaleString()} decided`, sample && `${sample.wrong} wrong`].filter(Boolean).join(" · ");
  Object.assign($("bar"), { max: total || 1, value: decided });
  for (const [reason, left] of Object.entries(reasons)) {
    const option = [...$("reason").options].find(({ value }) => value === reason) ?? $("reason").appendChild(new Option("", reason));
    option.textContent = `${words(reason)} (${left.toLocaleString()})`;
  }
  $("done").firstChild.textContent = left ? "That was the last one" : "Nothing is left to review";
  const advice = left ? `Press N to go back to the ${left} that you passed over.` : "Every decision is saved, and ninefold export will use it.";
  $("done").lastChild.textContent = [advice, bound].filter(Boolean).join(" ");
}

/** Returns the grid as it is afterwards; or null, having shown that someone else decided first. */
async function save(route, body) {
  try {
    const saved = await api(`items/${item.id}/${route}`, { revision: item.revision, reviewer: $("reviewer").value.trim() || null, ...body });
    return { ...item, ...saved };
  } catch (error) {
    if (error.status !== 409) throw error;
    await show({ ...item, ...(await api(`items/${item.id}`)) });
    const shown = board.draft ? "What you typed is still here, and U shows theirs" : "Theirs is shown";
    interrupt(`${error.message}, so yours was not saved. ${shown}; decide again to replace it.`);
    return null;
  }
}

async function decide(verdict) {
  const saved = await save("decision", verdict);
  if (!saved) return;
  choices.push({ id: saved.id, revision: saved.revision, draft: board.draft });
  keepDraft(item.id, null);
  await (isDetour ? back() : advance(saved));
}

async function advance(left) {
  item = left;
  const next = await queue.next();
  behind.push(left.id);
  await show(next);
}

/** The grid that is shown comes next again. */
async function returnTo(id) {
  if (id === item?.id) return;
  const previous = await withPhoto(await api(`items/${id}`));
  if (item && !isDetour) queue.putBack(item);
  if (behind.at(-1) === id) behind.pop();
  await show(previous);
}

const back = () => behind.length > 0 && returnTo(behind.at(-1));

/** Takes back the last of these that there is: a corner, an edit, a reading at other corners, a decision. */
async function undo() {
  if (item && placing?.length) return place(placing.slice(0, -1));
  if (item && placing && board.seen.corners) return place(null);
  if (item && board.undo()) return void changed();
  if (isDetour) return back();
  const last = choices.at(-1);
  if (!last) return null;
  await returnTo(last.id);
  const restored = await save("undo", { revision: last.revision });
  choices.pop();
  if (!restored) return null;
  keepDraft(last.id, last.draft);
  return show(restored);
}

async function start() {
  queue = new Queue({ status: $("status").value, reason: $("reason").value, decided: $("decided").checked });
  await show(await queue.next());
}

const onBoard = (action) =>
  once("shown", () => {
    if (!item || placing) return;
    action();
    changed();
  });

const ACTIONS = {
  accept: once("seen", () => {
    if (!item || placing) return null;
    if (!item.photo) return interrupt("A grid cannot be accepted without its photo.");
    const { seen, digits, givens } = board;
    return decide({ verdict: "accepted", digits, givens, ...(seen.placed && { corners: seen.corners, pencil: seen.pencil }) });
  }),
  reject: once("seen", () => item && decide({ verdict: "rejected" })),
  next: () => (isDetour ? back() : item ? advance(item) : start()),
  back,
  undo,
  turn: () => item && !placing && readAt([...board.seen.corners.slice(1), board.seen.corners[0]], true),
  corners: () => item && place([]),
  cancel: () => item && place(board.seen.corners ? null : []),
  style: onBoard(() => board.switchStyle()),
};

const KEYS = {
  Enter: ACTIONS.accept, x: ACTIONS.reject, n: ACTIONS.next, b: ACTIONS.back, u: ACTIONS.undo, c: ACTIONS.corners,
  r: ACTIONS.turn, Escape: ACTIONS.cancel, " ": ACTIONS.style,
  ArrowUp: onBoard(() => board.move(-1, 0)), ArrowDown: onBoard(() => board.move(1, 0)),
  ArrowLeft: onBoard(() => board.move(0, -1)), ArrowRight: onBoard(() => board.move(0, 1)),
  Backspace: onBoard(() => board.type("0")), Delete: onBoard(() => board.type("0")),
  ...Object.fromEntries([..."0123456789"].map((digit) => [digit, onBoard(() => board.type(digit))])),
};

addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.target.closest("header")) return ["Enter", "Escape"].includes(key) && event.target.blur();
  if (event.target.closest("button") && ["Enter", " "].includes(key)) return event.repeat && event.preventDefault();
  const jump = key === "Tab" && item ? onBoard(() => board.jump(event.shiftKey ? -1 : 1)) : null;
  const action = event.ctrlKey || event.metaKey ? key === "z" && ACTIONS.undo : !event.altKey && (jump ?? KEYS[key]);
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
    if (corners.length < 4) return;
    await readAt(corners, false);
  }),
);
for (const cells of [$("board"), $("marks")]) {
  for (let cell = 0; cell < 81; cell++) {
    cells.appendChild(document.createElement("div")).addEventListener("click", () => perform(onBoard(() => (board.cursor = cell))));
  }
}
for (const button of document.querySelectorAll("[data-action]")) {
  // A click leaves the keys to the board.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", (event) => perform(ACTIONS[button.dataset.action], event));
}
for (const filter of [$("status"), $("reason"), $("decided")]) {
  filter.addEventListener("change", () => {
    if (filter === $("status")) $("reason").value = "";
    filter.blur();
    perform(start);
  });
}
$("reviewer").value = localStorage.reviewer ?? "";
$("reviewer").addEventListener("change", () => (localStorage.reviewer = $("reviewer").value));
perform(start);
