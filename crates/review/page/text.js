// The page's elements, and how things are worded in them.

export const $ = (id) => document.getElementById(id);
export const words = (code) => code.replaceAll("_", " ");
export const percent = (share) => `${Number((100 * share).toPrecision(3))}%`;

export const nameOf = ({ file, page, grid, others }) =>
  [file, page && `page ${page + 1}`, others.length && `grid ${grid + 1}`].filter(Boolean).join(", ");

/** The properties of the badge that says how a grid stands. */
export function badgeOf({ decision, reason, status }) {
  const standing = decision?.verdict ?? reason ?? status;
  return { className: `badge ${standing}`, textContent: words(standing) };
}
