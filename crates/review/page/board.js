// The reading that is being edited, and how its cells are marked.

const EMPTY = "0".repeat(81);
const indexOf = ({ row, col }) => (row - 1) * 9 + col - 1;
const replaced = (text, index, letter) => text.slice(0, index) + letter + text.slice(index + 1);

export class Board {
  cursor = 0;
  /** What the rules say: `{ solutions, solution, conflicts }`, or null until the server has answered. */
  check = null;
  #before = [];

  /** `seen` is the machine's reading, and `accepted` a person's. */
  constructor(seen, accepted) {
    this.seen = seen;
    this.digits = accepted?.digits ?? seen.digits ?? EMPTY;
    this.givens = accepted?.givens ?? [...this.digits].map((digit, cell) => ((seen.givens ?? EMPTY)[cell] === "0" ? "0" : digit)).join("");
    if (!accepted && seen.solution) this.check = { solutions: "one", solution: seen.solution, conflicts: [] };
    this.cursor = this.marked()[0] ?? 0;
  }

  move(rows, cols) {
    this.cursor = ((Math.floor(this.cursor / 9) + rows + 9) % 9) * 9 + ((this.cursor + cols + 9) % 9);
  }

  /** A digit keeps its cell's style. In an empty cell it is handwriting, if the page has any. */
  type(digit) {
    const isPrint = this.digits[this.cursor] === "0" ? this.digits === this.givens : this.givens[this.cursor] !== "0";
    this.#set(digit, isPrint ? digit : "0");
  }

  switchStyle() {
    const digit = this.digits[this.cursor];
    this.#set(digit, this.givens[this.cursor] === "0" ? digit : "0");
  }

  /** Returns whether there was a change to take back. */
  undo() {
    const before = this.#before.pop();
    Object.assign(this, before);
    return before !== undefined;
  }

  /** The cells to look at, most doubtful first. */
  marked() {
    const doubts = (this.seen.doubts ?? []).map((doubt) => doubt.cell);
    const mistakes = [...this.digits].flatMap((_, cell) => (this.#isMistake(cell) ? [cell] : []));
    return [...new Set([...doubts, ...(this.seen.corrections ?? []).map(indexOf), ...mistakes, ...(this.check?.conflicts ?? [])])];
  }

  jump(step) {
    const marked = this.marked();
    const at = marked.indexOf(this.cursor);
    this.cursor = marked.at(at < 0 ? Math.min(step, 0) : (at + step) % marked.length) ?? this.cursor;
  }

  /** How a cell is shown: its `text` and `style`, and any `mark` with a `note` in its corner and a sentence. */
  describe(cell) {
    const [digit, solved] = [this.digits[cell], this.check?.solution?.[cell] ?? ""];
    const style = digit === "0" ? "solved" : this.givens[cell] === "0" ? "written" : "printed";
    return { text: digit === "0" ? solved : digit, style, ...this.#mark(cell, solved) };
  }

  summary() {
    const mistakes = [...this.digits].filter((_, cell) => this.#isMistake(cell)).length;
    const counted = ["", ", and the player made 1 mistake"][mistakes] ?? `, and the player made ${mistakes} mistakes`;
    const texts = {
      one: [`The print has one solution${counted}.`, "good"],
      several: ["The print has several solutions. Is a printed digit missing?", "bad"],
      none: ["The print has no solution.", "bad"],
    };
    return texts[this.check?.solutions] ?? ["", ""];
  }

  #mark(cell, solved) {
    const named = (digit) => (digit ? `a ${digit}` : "an empty cell");
    const correction = this.seen.corrections?.find((correction) => indexOf(correction) === cell);
    const doubt = this.seen.doubts?.find((doubt) => doubt.cell === cell);
    const isEdited = this.digits[cell] !== (this.seen.digits ?? EMPTY)[cell] || this.givens[cell] !== (this.seen.givens ?? EMPTY)[cell];
    if (this.#isMistake(cell)) return { mark: "mistake", note: solved, why: `the solution has a ${solved} here` };
    if (this.check?.conflicts.includes(cell)) return { mark: "conflict", why: "its row, column or box has this digit twice" };
    if (isEdited) return { mark: "edited", why: "changed" };
    if (correction) return { mark: "corrected", note: correction.seen || "·", why: `it looked like ${named(correction.seen)}` };
    if (!doubt) return {};
    if (doubt.rival === null) return { mark: "doubtful", why: doubt.sureness ? "print or handwriting?" : "it may be hidden" };
    return { mark: "doubtful", note: `${doubt.rival || "·"}?`, why: `it could be ${named(doubt.rival)}` };
  }

  #isMistake(cell) {
    return Boolean(this.check?.solution) && !["0", this.check.solution[cell]].includes(this.digits[cell]);
  }

  #set(digit, given) {
    const { digits, givens, cursor } = this;
    [this.digits, this.givens] = [replaced(digits, cursor, digit), replaced(givens, cursor, given)];
    if (this.digits !== digits || this.givens !== givens) this.#before.push({ digits, givens, cursor });
  }
}
