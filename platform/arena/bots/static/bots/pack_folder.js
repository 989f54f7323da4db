// Packs a folder as a .tar.gz file in the browser, because a form can only send files.

const BLOCK_BYTES = 512;
const encoder = new TextEncoder();

// Skipping these only makes the upload smaller. The site has the full list of files to ignore.
const isIgnored = (name) => name.startsWith(".") || ["__pycache__", "venv"].includes(name);

/** Yield [path, file] for every file in a dropped file or folder. */
export async function* listDroppedFiles(entry) {
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))];
    return;
  }
  const reader = entry.createReader();
  const readBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await readBatch(); batch.length; batch = await readBatch()) {
    for (const child of batch) if (!isIgnored(child.name)) yield* listDroppedFiles(child);
  }
}

/** Return [path, file] for every file from a folder picker. */
export function listPickedFiles(files) {
  return [...files]
    .map((file) => [file.webkitRelativePath, file])
    .filter(([path]) => !path.split("/").slice(1).some(isIgnored));
}

/** Return the files as one .tar.gz file, or null if it would be larger than `maxBytes`. */
export async function packFiles(name, files, maxBytes) {
  const parts = [];
  for (const [path, file] of files) {
    // A GNU long-name entry (type "L") allows a path of any length, in UTF-8.
    parts.push(...buildTarEntry("L", new Blob([path, "\0"])), ...buildTarEntry("0", file));
  }
  parts.push(new Uint8Array(2 * BLOCK_BYTES));

  const reader = new Blob(parts).stream().pipeThrough(new CompressionStream("gzip")).getReader();
  const packed = [];
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    packed.push(chunk.value);
    size += chunk.value.length;
    if (size > maxBytes) {
      await reader.cancel();
      return null;
    }
  }
  return new File(packed, `${name}.tar.gz`);
}

/** Return one entry of a tar file: its header, its content and padding to a whole block. */
function buildTarEntry(type, content) {
  const header = new Uint8Array(BLOCK_BYTES);
  const put = (offset, text) => header.set(encoder.encode(text), offset);
  put(0, "file");
  put(100, "0000644");
  put(124, content.size.toString(8).padStart(11, "0"));
  put(148, " ".repeat(8));
  put(156, type);
  put(257, "ustar  ");
  const checksum = header.reduce((sum, byte) => sum + byte);
  put(148, `${checksum.toString(8).padStart(6, "0")}\0`);
  return [header, content, new Uint8Array((BLOCK_BYTES - (content.size % BLOCK_BYTES)) % BLOCK_BYTES)];
}
