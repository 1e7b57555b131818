/** @fileoverview The page's icons: strokes on a grid of 24 by 24. */

const SHEET = 'M6 3h8l5 5v13H6zM14 3v5h5';
const FOLDER = 'M3 5h6l2 3h10v11H3z';

const STROKES = {
  alert: 'M12 4l9 16H3zM12 10v4M12 17v.1',
  close: 'M6 6l12 12M18 6L6 18',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  desktop: 'M3 5h18v11H3zM12 16v4M8 20h8',
  download: 'M12 4v11M7 10l5 5 5-5M5 20h14',
  file: SHEET,
  folder: FOLDER,
  history: 'M4 12a8 8 0 1 0 3-6.2L4 8.5M4 4v4.5h4.5M12 8v4l3 2',
  image: 'M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9v.1',
  leave: 'M10 4H5v16h5M10 12h10M16 8l4 4-4 4',
  more: 'M5 11.5v1h1v-1zM11.5 11.5v1h1v-1zM18 11.5v1h1v-1z',
  move: `${FOLDER}M9 13.5h6M13 11l2.5 2.5L13 16`,
  newFolder: `${FOLDER}M12 11v5M9.5 13.5h5`,
  pdf: `${SHEET}M9.5 13h6v4.5h-6z`,
  people: 'M9 5a3 3 0 1 0 .01 0M3 19a6 5 0 0 1 12 0' +
      'M16 5.2a3 3 0 0 1 0 5.6M18 14.7a6 5 0 0 1 3 4.3',
  person: 'M12 4a4 4 0 1 0 .01 0M5 20a7 5 0 0 1 14 0',
  rename: 'M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4',
  restore: 'M9 5L4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3',
  search: 'M10.5 4a6.5 6.5 0 1 0 .01 0M15.5 15.5L20 20',
  text: `${SHEET}M9.5 13h6M9.5 17h6`,
  trash: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5',
  upload: 'M12 15V4M7 9l5-5 5 5M5 20h14',
};

const SVG = 'http://www.w3.org/2000/svg';

/**
 * @param {string} name A key of STROKES.
 * @return {SVGElement} Hidden from screen readers.
 */
export function icon(name) {
  const picture = document.createElementNS(SVG, 'svg');
  picture.setAttribute('viewBox', '0 0 24 24');
  picture.setAttribute('class', `icon icon-${name}`);
  picture.setAttribute('aria-hidden', 'true');
  const path = document.createElementNS(SVG, 'path');
  path.setAttribute('d', STROKES[name]);
  picture.append(path);
  return picture;
}
