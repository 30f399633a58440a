// Shows one doubtful cell large, beside the page's other examples of each digit that it could be.

import { indexOf } from "./board.js";
import { drawCell } from "./pictures.js";
import { $ } from "./text.js";

const EXAMPLES = 5;

/** The two answers, in an order that does not give away what the machine prefers. `fits` tells their examples. */
function offers({ next, digits, givens, solution, handwritten, doubts }) {
  const isWritten = (cell) => (handwritten ? handwritten[cell] === "1" : givens[cell] === "0");
  const isAlike = (cell) => isWritten(cell) === (isWritten(indexOf(next)) || digits[indexOf(next)] === "0");
  // All of a writer's 7s may be in doubt, so the rules have a say in what is an example of one.
  const mayHold = (cell, digit) => Number(digits[cell]) === digit || doubts.some((doubt) => indexOf(doubt) === cell && doubt.or === digit);
  const holds = (cell, digit) => (digit ? Number((solution ?? digits)[cell]) === digit && mayHold(cell, digit) && isAlike(cell) : digits[cell] === "0");
  const ofDigit = (digit) => ({ action: digit, name: digit || "empty", fits: (cell) => holds(cell, digit) });
  if (next.step === "ask") return next.candidates.toSorted().map(ofDigit);
  return [
    { action: "clue", name: "clue", key: "C", fits: (cell) => givens[cell] !== "0" },
    { action: "entry", name: "entry", key: "E", fits: (cell) => givens[cell] !== digits[cell] },
  ];
}

export function drawQuestion(photo, seen) {
  const { step, row, col } = seen.next;
  const unsure = new Set(seen.doubts.map(indexOf));
  const others = [...seen.digits].map((_, cell) => cell).filter((cell) => cell !== indexOf(seen.next));
  const picture = (cell) => drawCell(Object.assign(document.createElement("canvas"), { width: 160, height: 160 }), photo, seen.lattice, cell, 0.05);
  $("asked-caption").textContent = step === "ask" ? `What is in row ${row}, column ${col}?` : `Is row ${row}, column ${col} a clue, or a player's entry?`;
  drawCell($("asked"), photo, seen.lattice, indexOf(seen.next), 0.3);
  offers(seen).forEach(({ action, name, key = "", fits }, index) => {
    const examples = others.filter(fits).sort((a, b) => unsure.has(a) - unsure.has(b)).slice(0, EXAMPLES);
    const button = Object.assign($("candidates").children[index], { ariaLabel: `It is ${name}` });
    button.dataset.action = action;
    button.querySelector("b").textContent = name;
    Object.assign(button.querySelector("kbd"), { textContent: key, hidden: !key });
    button.querySelector("span").replaceChildren(...(examples.length > 0 ? examples.map(picture) : ["The page has no other example."]));
  });
}
