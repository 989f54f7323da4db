// Packs a folder as a .tar.gz file in the browser, because a form can only send files.

const BLOCK_BYTES = 512;
const encoder = new TextEncoder();

// The site decides what is part of a bot, and it needs some hidden files, such as those of vendored
// crates. So only what it would certainly leave out is skipped here: large folders, and secrets.
const SKIPPED_NAMES = [".git", ".hg", ".svn", ".env", ".idea", ".gradle", "__pycache__"];
// A virtual environment has the first of these files, and a tool's cache such as Cargo's the second.
const SKIPPED_MARKERS = ["pyvenv.cfg", "CACHEDIR.TAG"];

/** Yield [path, file] for every file in a dropped file or folder, and add to the set `skipped`. */
export async function* listDroppedFiles(entry, skipped, isTop = true) {
  if (SKIPPED_NAMES.includes(entry.name)) {
    skipped.add(entry.name);
    return;
  }
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))];
    return;
  }
  const reader = entry.createReader();
  const readBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const children = [];
  for (let batch = await readBatch(); batch.length; batch = await readBatch()) children.push(...batch);
  if (!isTop && children.some(({ name }) => SKIPPED_MARKERS.includes(name))) {
    skipped.add(entry.name);
    return;
  }
  for (const child of children) yield* listDroppedFiles(child, skipped, false);
}

/** Return [path, file] for every file from a folder picker, and add to the set `skipped`. */
export function listPickedFiles(files, skipped) {
  const markers = files.filter(({ name }) => SKIPPED_MARKERS.includes(name));
  const marked = new Set(markers.map((file) => file.webkitRelativePath.slice(0, -file.name.length - 1)));
  const isKept = ([path]) => {
    const parts = path.split("/");
    const skippedPart = parts.find(
      (name, depth) => depth > 0 && (SKIPPED_NAMES.includes(name) || marked.has(parts.slice(0, depth + 1).join("/"))),
    );
    if (skippedPart) skipped.add(skippedPart);
    return !skippedPart;
  };
  return files.map((file) => [file.webkitRelativePath, file]).filter(isKept);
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
