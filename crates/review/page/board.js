// The reading that is being edited, and how its cells are marked.

const EMPTY = "0".repeat(81);
const CELLS = [...EMPTY].map((_, cell) => cell);
export const indexOf = ({ row, col }) => (row - 1) * 9 + col - 1;
const replaced = (text, index, letter) => text.slice(0, index) + letter + text.slice(index + 1);
const named = (digit) => (Number(digit) ? `${Number(digit) === 8 ? "an" : "a"} ${digit}` : "an empty cell");

/** Where a cell's middle lies in the photo. */
export function middle(lattice, cell) {
  const [row, col] = [Math.floor(cell / 9), cell % 9];
  return [0, 1].map((axis) => (lattice[row][col][axis] + lattice[row + 1][col + 1][axis]) / 2);
}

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

  /** All that has been changed, or null. */
  get draft() {
    const { seen, digits, givens, cursor } = this;
    return this.#before.length > 0 ? { digits, givens, cursor, ...((seen.placed || seen.answers.length > 0) && { seen }) } : null;
  }

  /** Whether anything has been typed over the reading. */
  get isEdited() {
    return CELLS.some((cell) => this.#isEdited(cell));
  }

  /** As a record has it. A digit that was not seen is taken for handwriting unless it is a clue. */
  get handwritten() {
    const flag = (cell) => (Number(this.seen.digits?.[cell]) ? this.seen.handwritten?.[cell] : null) ?? Number(this.givens[cell] === "0");
    return CELLS.map((cell) => (this.digits[cell] === "0" ? 0 : flag(cell))).join("");
  }

  /** Makes a change that can be undone. */
  change(next) {
    const { seen, digits, givens, cursor } = this;
    Object.assign(this, next);
    if (this.seen !== seen || this.digits !== digits || this.givens !== givens) this.#before.push({ seen, digits, givens, cursor });
  }

  /** Returns whether there was a change to take back. */
  undo() {
    const before = this.#before.pop();
    Object.assign(this, before);
    return before !== undefined;
  }

  /** Takes a reading at other corners. What has been typed stays where it is in the photo. */
  readAnew(seen) {
    let { digits, givens } = seen;
    for (const cell of CELLS.filter((cell) => this.seen.lattice && (this.#isEdited(cell) || this.#isAnswered(cell)))) {
      const [x, y] = middle(this.seen.lattice, cell);
      const distances = CELLS.map((other) => middle(seen.lattice, other)).map((at) => Math.hypot(at[0] - x, at[1] - y));
      const nearest = distances.indexOf(Math.min(...distances));
      [digits, givens] = [replaced(digits, nearest, this.digits[cell]), replaced(givens, nearest, this.givens[cell])];
    }
    this.change({ seen, digits, givens, check: null });
    this.cursor = this.marked()[0] ?? 0;
  }

  move(rows, cols) {
    this.cursor = ((Math.floor(this.cursor / 9) + rows + 9) % 9) * 9 + ((this.cursor + cols + 9) % 9);
  }

  /** A digit keeps its cell's role. In an empty cell it is an entry, if the page has any. */
  type(digit) {
    const isClue = this.digits[this.cursor] === "0" ? this.digits === this.givens : this.givens[this.cursor] !== "0";
    this.#set(digit, isClue ? digit : "0");
  }

  switchStyle() {
    const digit = this.digits[this.cursor];
    this.#set(digit, this.givens[this.cursor] === "0" ? digit : "0");
  }

  /** The cells to look at, most doubtful first. */
  marked() {
    const told = [...this.#roleInDoubt(), ...(this.seen.doubts ?? []), ...(this.seen.corrections ?? [])].map(indexOf);
    return [...new Set([...told, ...CELLS.filter((cell) => this.#isMistake(cell)), ...(this.check?.conflicts ?? [])])];
  }

  /** The marked cell after the cursor, or with a `step` of -1 before it; undefined past either end. */
  nextMarked(step) {
    const marked = this.marked();
    return marked[marked.indexOf(this.cursor) + step];
  }

  /** How a cell is shown: its `text` and `style`, any `mark` with its `note`, beside that any `doubt`, and `why`. */
  describe(cell) {
    const [digit, solved] = [this.digits[cell], this.check?.solution?.[cell] ?? ""];
    const style = digit === "0" ? "solved" : this.givens[cell] === "0" ? "written" : "printed";
    const { mark, note, why } = this.#mark(cell, solved);
    const doubt = this.seen.doubts?.find((doubt) => indexOf(doubt) === cell);
    const other = doubt && (doubt.or === Number(digit) ? doubt.read : doubt.or);
    const isRoleInDoubt = this.#roleInDoubt().map(indexOf).includes(cell);
    const reasons = [doubt && `it could be ${named(other)}`, isRoleInDoubt && "clue or entry?", why].filter(Boolean);
    const badge = doubt ? `${other || "·"}?` : isRoleInDoubt ? "?" : "";
    return { text: digit === "0" ? solved : digit, style, mark, note, doubt: badge, why: reasons.join("; ") };
  }

  summary() {
    const mistakes = CELLS.filter((cell) => this.#isMistake(cell)).length;
    const counted = ["", ", and the player made 1 mistake"][mistakes] ?? `, and the player made ${mistakes} mistakes`;
    const texts = {
      one: [`The clues have one solution${counted}.`, "good"],
      several: ["The clues have several solutions. Is one missing?", "bad"],
      none: ["The clues have no solution.", "bad"],
    };
    return texts[this.check?.solutions] ?? ["", ""];
  }

  #mark(cell, solved) {
    const correction = this.seen.corrections?.find((correction) => indexOf(correction) === cell);
    if (this.#isMistake(cell)) return { mark: "mistake", note: solved, why: `the solution has ${named(solved)} here` };
    if (this.check?.conflicts.includes(cell)) return { mark: "conflict", why: "its row, column or box has this digit twice" };
    if (this.#isEdited(cell)) return { mark: "edited", why: "changed" };
    if (this.#isAnswered(cell)) return { mark: "edited", why: "as you answered" };
    return correction ? { mark: "corrected", note: correction.seen || "·", why: `it looked like ${named(correction.seen)}` } : {};
  }

  #isEdited(cell) {
    return this.digits[cell] !== (this.seen.digits ?? EMPTY)[cell] || this.givens[cell] !== (this.seen.givens ?? EMPTY)[cell];
  }

  #roleInDoubt() {
    return this.seen.next.step === "ask_role" ? [this.seen.next] : [];
  }

  #isAnswered(cell) {
    return this.seen.answers.some((answer) => indexOf(answer) === cell);
  }

  #isMistake(cell) {
    return Boolean(this.check?.solution) && !["0", this.check.solution[cell]].includes(this.digits[cell]);
  }

  #set(digit, given) {
    this.change({ digits: replaced(this.digits, this.cursor, digit), givens: replaced(this.givens, this.cursor, given) });
  }
}
