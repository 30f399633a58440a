// Shows one grid at a time, and turns keys and clicks into edits and decisions.

import { Board } from "./board.js";
import { clickedPoint, drawPhoto, drawStraight } from "./pictures.js";
import { Queue, api, withPhoto } from "./queue.js";

const $ = (id) => document.getElementById(id);
const words = (code) => code.replaceAll("_", " ");
const percent = (share) => `${Number((100 * share).toPrecision(3))}%`;

let queue;
/** The grid on the page, or null at the end of the queue. */
let item = null;
let board = null;
/** The corners so far, while they are being placed. */
let placing = null;
/** Whether the board was read at corners that a person placed. */
let isPlaced = false;
/** The board as it was before that, while this grid is shown. */
let unplaced = null;
/** The ids of the grids that have been left. */
const behind = [];
/** The grids that have been decided, each with the decision that it had before. */
const choices = [];
/** Keys that were pressed before this time were meant for something else than what the page shows. */
let staleUntil = 0;
const PAUSE = 800;

function notify(text) {
  $("notice").hidden = !text;
  $("notice").textContent = text;
}

async function show(next) {
  const accepted = next?.decision?.verdict === "accepted" ? next.decision : null;
  const reread = accepted?.corners && (await api(`items/${next.id}/corners`, { corners: accepted.corners, ordered: true }).catch(() => null));
  [item, isPlaced, unplaced] = [next, Boolean(accepted?.corners), null];
  [$("work").hidden, $("done").hidden] = [!item, Boolean(item)];
  if (item) {
    const standing = item.decision?.verdict ?? item.reason ?? item.status;
    Object.assign($("badge"), { className: `badge ${standing}`, textContent: words(standing) });
    $("file").textContent = item.file + (item.page ? `, page ${item.page + 1}` : "");
    $("file").title = item.source;
    $("detail").textContent = item.decision ? `By ${item.decision.reviewer}.` : (item.detail ?? "");
    edit(new Board(reread || { ...item, corners: accepted?.corners ?? item.corners }, accepted));
  }
  document.body.dataset.item = item?.id ?? "";
  showProgress().catch(() => {});
}

function edit(next) {
  board = next;
  drawStraight($("straight"), item.photo, board.seen.lattice);
  place(board.seen.corners ? null : []);
  changed();
}

async function readAt(corners, ordered) {
  const seen = await api(`items/${item.id}/corners`, { corners, ordered });
  [unplaced, isPlaced] = [{ board, isPlaced, unplaced }, true];
  edit(new Board(seen));
}

function interrupt(text) {
  notify(text);
  staleUntil = performance.now() + PAUSE;
}

function place(corners) {
  placing = corners;
  $("work").classList.toggle("placing", Boolean(placing));
  drawPhoto($("photo"), item.photo, placing ?? board.seen.corners);
  const ask = `Click the grid's four corners (${4 - placing?.length} to go), or press X if there is no Sudoku here.`;
  $("photo-caption").textContent = item.photoError ?? (placing ? ask : `Confidence ${percent(board.seen.confidence ?? 1)}`);
}

function drawBoard() {
  for (let cell = 0; cell < 81; cell++) {
    const { text, style, mark = "", note = "", why } = board.describe(cell);
    const classes = `${mark} ${cell === board.cursor ? "cursor" : ""}`;
    Object.assign($("board").children[cell], { className: `${style} ${classes}`, textContent: text }).dataset.note = note;
    $("marks").children[cell].className = classes;
    if (cell === board.cursor) {
      $("cell-caption").textContent = `Row ${Math.floor(cell / 9) + 1}, column ${(cell % 9) + 1}${why ? `: ${why}` : ""}`;
    }
  }
  [$("rules").textContent, $("rules").className] = board.summary();
}

/** Answers can overtake each other, so one counts only for the grid that it was asked of. */
async function changed() {
  const [asked, { digits, givens }] = [board, board];
  drawBoard();
  const check = await api("check", { digits, givens }).catch(() => null);
  if (asked === board && digits === board.digits && givens === board.givens) {
    board.check = check;
    drawBoard();
  }
}

async function showProgress() {
  const { run, reviewer, total, decided, reasons, sample } = await queue.progress();
  const bound = sample && decided ? `${sample.wrong} wrong, so at most ${percent(sample.at_most)} of the solved are (95% confidence)` : "";
  $("run").textContent = run;
  $("reviewer").placeholder = reviewer;
  $("filters").hidden = Boolean(sample);
  $("count").textContent = [`${decided.toLocaleString()} of ${total.toLocaleString()} decided`, bound].filter(Boolean).join(" · ");
  Object.assign($("bar"), { max: total || 1, value: decided });
  for (const [reason, left] of Object.entries(reasons)) {
    const option = [...$("reason").options].find(({ value }) => value === reason) ?? $("reason").appendChild(new Option("", reason));
    option.textContent = `${words(reason)} (${left.toLocaleString()})`;
  }
  $("done").firstChild.textContent = decided < total ? "That was the last one" : "Nothing is left to review";
  $("done").lastChild.textContent =
    decided < total ? `Press N to go back to the ${total - decided} that you passed over.` : bound || "Every decision is saved, and ninefold export will use it.";
}

/** Returns the grid as it is afterwards; or null, having shown what someone else decided first. */
async function save(target, verdict) {
  const reviewer = $("reviewer").value.trim() || null;
  try {
    return { ...target, ...(await api(`items/${target.id}/decision`, { ...verdict, reviewer, revision: target.revision })) };
  } catch (error) {
    if (error.status !== 409) throw error;
    await show({ ...target, ...(await api(`items/${target.id}`)) });
    interrupt(`${error.message}. Yours was not saved, and theirs is shown; decide again to replace it.`);
    return null;
  }
}

async function decide(verdict) {
  const before = item.decision ?? { verdict: "undecided" };
  const saved = await save(item, verdict);
  if (!saved) return;
  choices.push({ id: saved.id, revision: saved.revision, before });
  await advance(saved);
}

async function advance(left) {
  item = left;
  const next = await queue.next();
  behind.push(left.id);
  left.photo?.close();
  await show(next);
}

/** The grid that is shown comes next again. */
async function returnTo(id) {
  if (id === item?.id) return;
  const previous = await withPhoto(await api(`items/${id}`));
  if (item) queue.putBack(item);
  if (behind.at(-1) === id) behind.pop();
  await show(previous);
}

const back = () => behind.length > 0 && returnTo(behind.at(-1));

/** Takes back the last of these that there is: a corner, an edit, a reading at other corners, a decision. */
async function undo() {
  if (item && placing?.length) return place(placing.slice(0, -1));
  if (item && placing && board.seen.corners) return place(null);
  if (item && board.undo()) return void changed();
  if (item && unplaced) {
    const before = unplaced.board;
    ({ isPlaced, unplaced } = unplaced);
    return edit(before);
  }
  const last = choices.at(-1);
  if (!last) return null;
  await returnTo(last.id);
  const restored = await save({ ...item, revision: last.revision }, last.before);
  choices.pop();
  choices.filter(({ id }) => id === last.id).forEach((earlier) => (earlier.revision = restored?.revision ?? 0));
  return restored && show(restored);
}

async function start() {
  queue = new Queue({ status: $("status").value, reason: $("reason").value, decided: $("decided").checked });
  await show(await queue.next());
}

const onBoard = (action) => () => {
  if (!item || placing) return;
  action();
  changed();
};

const ACTIONS = {
  accept: () => {
    if (!item || placing) return null;
    if (!item.photo) return interrupt("A grid cannot be accepted without its photo.");
    return decide({ verdict: "accepted", digits: board.digits, givens: board.givens, corners: isPlaced ? board.seen.corners : null });
  },
  reject: () => item && decide({ verdict: "rejected" }),
  next: () => (item ? advance(item) : start()),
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

/** Actions take turns, so that a key that is pressed while a decision is saved goes to the next grid. */
let turn = Promise.resolve();
function perform(action) {
  const asked = performance.now();
  const attempt = () => {
    if (asked < staleUntil) return null;
    notify("");
    return action();
  };
  turn = turn.then(attempt).catch((error) => interrupt(`That was not done: ${error.message}.`));
}

addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.target.closest("header")) return ["Enter", "Escape"].includes(key) && event.target.blur();
  const jump = key === "Tab" && item ? onBoard(() => board.jump(event.shiftKey ? -1 : 1)) : null;
  const action = event.ctrlKey || event.metaKey ? key === "z" && ACTIONS.undo : !event.altKey && (jump ?? KEYS[key]);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not decide about grids that nobody has seen.
  if (!event.repeat || key.startsWith("Arrow")) perform(action);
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
  button.addEventListener("click", () => perform(ACTIONS[button.dataset.action]));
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
