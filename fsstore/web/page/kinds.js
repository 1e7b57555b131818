/** @fileoverview Tells by its name how a file is shown. */

import {extensionOf} from './paths.js';

const EXTENSIONS = {
  image: 'avif bmp gif ico jpeg jpg png svg webp',
  pdf: 'pdf',
  text: 'c cc conf cpp css csv go h htm html ini java js json log md py rs ' +
      'sh sql tex toml ts tsv txt xml yaml yml',
};

const KINDS = new Map(Object.entries(EXTENSIONS).flatMap(([kind, list]) => {
  return list.split(' ').map((extension) => [`.${extension}`, kind]);
}));

/**
 * @param {{name: string, folder: boolean}} item
 * @return {'folder'|'image'|'pdf'|'text'|'file'} Also the name of its icon.
 */
export function kindOf({name, folder}) {
  if (folder) return 'folder';
  return KINDS.get(extensionOf(name).toLowerCase()) ?? 'file';
}
