// Temporary files in the origin's private file system (OPFS).

const FOLDER = 'joinscope-spills';

/**
 * Removes the files that no worker has open, as those of a tab that was closed in the middle of a run. An open file is
 * locked, and so is safe. Returns whether none is left.
 */
export async function sweepSpillFiles() {
  try {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle(FOLDER);
    for await (const name of folder.keys()) await folder.removeEntry(name).catch(() => {});
    await root.removeEntry(FOLDER);
    return true;
  } catch (error) {
    return !/Modification/.test(/** @type {Error} */ (error).name);
  }
}

/** Only in a worker. It fails where the browser has no OPFS, or refuses it. */
export async function openSpillFile() {
  // Another worker's sweep may take the new file before it is locked.
  return create().catch(create);
}

async function create() {
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create: true });
  // @ts-expect-error TypeScript has this only in its library for workers.
  const file = await (await folder.getFileHandle(crypto.randomUUID(), { create: true })).createSyncAccessHandle();
  return {
    /** @type {(bytes: Uint8Array, at: number) => number} */
    write: (bytes, at) => file.write(bytes, { at }),
    /** @type {(bytes: Uint8Array, at: number) => number} */
    read: (bytes, at) => file.read(bytes, { at }),
    remove() {
      file.close();
      sweepSpillFiles();
    },
  };
}
