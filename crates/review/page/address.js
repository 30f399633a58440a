// What the page shows is in its address, so that it can be linked to, reloaded, and gone back to.

import { query, run } from "./api.js";

/** A browser says nothing if it has forgotten the step before, so this is how long it is waited for. */
const PATIENCE = 1000;

/** The `grid` that is shown, and the filter. An address of another run has only `isForeign`. */
export function current() {
  const { run: named = run, ...place } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return named === run ? place : { isForeign: true };
}

export const linkTo = (place) => `#${query({ run, ...place })}`;

export function visit(place) {
  if (linkTo(place) !== location.hash) history.pushState({ canGoBack: true }, "", linkTo(place));
}

export const settleOn = (place) => history.replaceState(history.state, "", linkTo(place));

export async function goBack() {
  if (!history.state?.canGoBack) return;
  history.back();
  await new Promise((done) => {
    addEventListener("popstate", done, { once: true });
    setTimeout(done, PATIENCE);
  });
}
