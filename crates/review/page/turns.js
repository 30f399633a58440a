// Has the reviewer's actions take turns, and drops those that were meant for something else than what the page shows.

/** Milliseconds for which a grid is on screen before it can be decided. Longer also stops a slower double press. */
const LOOK = 300;

const notice = document.getElementById("notice");
/** Since when the page shows its grid, has shown it for long enough, and shows its notice. */
const since = { shown: Infinity, seen: Infinity, told: 0 };
let presented = null;
let turn = Promise.resolve();

export function notify(text) {
  notice.hidden = !text;
  notice.textContent = text;
}

/** Tells of something that the keys which have been pressed since did not reckon with. */
export function interrupt(text) {
  notify(text);
  since.told = performance.now();
  present();
}

/** The page has changed under the reviewer's eyes. */
export async function present() {
  const own = (presented = {});
  const allow = (isSeen) => document.querySelectorAll("[data-decides]").forEach((button) => (button.ariaDisabled = String(!isSeen)));
  Object.assign(since, { shown: performance.now(), seen: Infinity });
  allow(false);
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn, LOOK)));
  if (own !== presented) return;
  since.seen = performance.now();
  allow(true);
}

/** Makes an action of `work` that counts only if the grid had been `shown`, or `seen`, when it was asked for. */
export const once = (state, work) => Object.assign(work, { state });

export function perform(action, event) {
  const asked = event?.timeStamp ?? performance.now();
  const isSecondClick = action.state === "seen" && event?.detail > 1;
  const attempt = () => {
    if (isSecondClick || asked < Math.max(since.told, since[action.state] ?? 0)) return null;
    notify("");
    return action();
  };
  const own = turn.then(attempt).catch((error) => interrupt(`That was not done: ${error.message}.`));
  [turn, document.body.ariaBusy] = [own, "true"];
  own.then(() => (document.body.ariaBusy = String(own !== turn)));
}
