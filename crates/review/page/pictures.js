// Draws the photo with its grid outlined, and the grid straightened.

const LONGEST = 1800;
/** Cells of the page that are shown around the straightened grid, as in style.css. */
const MARGIN = 0.25;
const OUTLINE = "#19d38c";

/** `points` are the corners so far, in the photo's own pixels, and `others` the page's other grids. */
export function drawPhoto(canvas, photo, points, others, magnification) {
  const scale = photo ? Math.min(1, (magnification * LONGEST) / Math.max(photo.width, photo.height)) : 1;
  [canvas.width, canvas.height] = photo ? [photo.width * scale, photo.height * scale] : [1, 1];
  if (!photo) return;
  const context = canvas.getContext("2d");
  const width = Math.max(photo.width, photo.height) / 250 / magnification;
  context.scale(scale, scale);
  context.drawImage(photo, 0, 0);
  Object.assign(context, { strokeStyle: OUTLINE, fillStyle: OUTLINE, lineWidth: width, lineJoin: "round" });
  const outline = (corners, dashes) => {
    context.beginPath();
    context.setLineDash(dashes);
    corners.forEach(([x, y]) => context.lineTo(x, y));
    if (corners.length === 4) context.closePath();
    context.stroke();
  };
  others.forEach(({ corners }) => outline(corners, [width, 2 * width]));
  outline(points, []);
  for (const [x, y] of points.length === 4 ? points.slice(0, 1) : points) {
    context.beginPath();
    context.arc(x, y, 2.2 * width, 0, 2 * Math.PI);
    context.fill();
  }
}

/** Where a click on the canvas, which is letterboxed, lies in the photo. */
export function clickedPoint(canvas, photo, event) {
  const box = canvas.getBoundingClientRect();
  const scale = Math.min(box.width / photo.width, box.height / photo.height);
  const along = (offset, room, size) => (offset - room / 2) / scale + size / 2;
  return [along(event.clientX - box.left, box.width, photo.width), along(event.clientY - box.top, box.height, photo.height)];
}

/** From the photo to a cell's own coordinates, with 0 in its middle. A cell is small enough to be a parallelogram. */
function toCell(lattice, row, col) {
  const corners = [lattice[row][col], lattice[row][col + 1], lattice[row + 1][col], lattice[row + 1][col + 1]];
  const blend = (...weights) => [0, 1].map((axis) => corners.reduce((sum, at, index) => sum + at[axis] * weights[index], 0));
  return new DOMMatrix([...blend(-0.5, 0.5, -0.5, 0.5), ...blend(-0.5, -0.5, 0.5, 0.5), ...blend(0.25, 0.25, 0.25, 0.25)]).inverse();
}

export function drawStraight(canvas, photo, lattice) {
  const context = canvas.getContext("2d");
  context.reset();
  if (!photo || !lattice) return;
  const side = canvas.width / (9 + 2 * MARGIN);
  const edge = (line) => (line === 0 ? 0 : line === 9 ? canvas.width : Math.round((line + MARGIN) * side));
  for (let row = 0; row < 9; row++) {
    for (let col = 0; col < 9; col++) {
      const toCanvas = new DOMMatrix().scale(side).translate(col + MARGIN + 0.5, row + MARGIN + 0.5);
      context.save();
      context.beginPath();
      context.rect(edge(col), edge(row), edge(col + 1) - edge(col), edge(row + 1) - edge(row));
      context.clip();
      context.setTransform(toCanvas.multiply(toCell(lattice, row, col)));
      context.drawImage(photo, 0, 0);
      context.restore();
    }
  }
}

/** With `margin` cells around it. Returns the canvas. */
export function drawCell(canvas, photo, lattice, cell, margin) {
  const context = canvas.getContext("2d");
  const toCanvas = new DOMMatrix().scale(canvas.width / (1 + 2 * margin)).translate(margin + 0.5, margin + 0.5);
  context.reset();
  context.imageSmoothingQuality = "high";
  context.setTransform(toCanvas.multiply(toCell(lattice, Math.floor(cell / 9), cell % 9)));
  context.drawImage(photo, 0, 0);
  return canvas;
}
