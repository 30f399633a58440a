// Zooms into the photo, and brightens every picture of it.

import { $ } from "./text.js";

const ZOOMS = [1, 2, 4, 8];
const LIGHTS = ["none", "brightness(1.5) contrast(1.2)", "brightness(2.4) contrast(1.3)"];

let [zoom, light] = [0, 0];

export const magnification = () => ZOOMS[zoom];

/** By so many steps, or with null, all the way out. */
export function zoomBy(steps) {
  zoom = steps === null ? 0 : Math.min(Math.max(zoom + steps, 0), ZOOMS.length - 1);
  const frame = $("frame");
  const middle = [(frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth, (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight];
  frame.style.setProperty("--zoom", magnification());
  frame.scrollTo(middle[0] * frame.scrollWidth - frame.clientWidth / 2, middle[1] * frame.scrollHeight - frame.clientHeight / 2);
}

/** Brings a point of the photo to the middle of its frame. */
export function centreOn(photo, [x, y]) {
  const [frame, { clientWidth: width, clientHeight: height }] = [$("frame"), $("photo")];
  const scale = Math.min(width / photo.width, height / photo.height);
  frame.scrollTo((x - photo.width / 2) * scale + (width - frame.clientWidth) / 2, (y - photo.height / 2) * scale + (height - frame.clientHeight) / 2);
}

export function brighten() {
  light = (light + 1) % LIGHTS.length;
  document.body.style.setProperty("--light", LIGHTS[light]);
}
