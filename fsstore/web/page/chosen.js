/** @fileoverview Turns what was dropped or chosen into things to upload. */

/**
 * @typedef {Object} Chosen
 * @property {string} path Below the target, such as "photos/a.jpg".
 * @property {File=} file Missing for a folder, which precedes what it holds.
 * @property {Error=} error Why it cannot be read.
 */

/**
 * @param {Iterable<File>} files Of an input element.
 * @return {Chosen[]}
 */
export function fromFiles(files) {
  const chosen = [];
  const folders = new Set();
  for (const file of files) {
    const path = file.webkitRelativePath || file.name;
    for (const {index} of path.matchAll(/\//g)) {
      const folder = path.slice(0, index);
      if (!folders.has(folder)) chosen.push({path: folder});
      folders.add(folder);
    }
    chosen.push({path, file});
  }
  return chosen;
}

async function collect(entry, path, chosen) {
  const promised = (object, method) =>
      new Promise((resolve, reject) => object[method](resolve, reject));
  try {
    if (entry.isFile) {
      chosen.push({path, file: await promised(entry, 'file')});
      return;
    }
    chosen.push({path});
    const reader = entry.createReader();
    // Each call gives only some of the entries.
    for (let some; (some = await promised(reader, 'readEntries')).length;) {
      for (const child of some) {
        await collect(child, `${path}/${child.name}`, chosen);
      }
    }
  } catch {
    chosen.push({path, error: new Error('The browser cannot read it.')});
  }
}

/**
 * @param {DataTransfer} transfer During its drop event.
 * @return {Promise<Chosen[]>}
 */
export async function fromDrop(transfer) {
  // The items are gone once the event is over.
  const dropped =
      [...transfer.items]
          .filter((item) => item.kind === 'file')
          .map(
              (item) =>
                  ({entry: item.webkitGetAsEntry(), file: item.getAsFile()}));
  const chosen = [];
  for (const {entry, file} of dropped) {
    if (entry?.isDirectory) {
      await collect(entry, entry.name, chosen);
    } else if (file) {
      chosen.push({path: file.name, file});
    }
  }
  return chosen;
}
