// A form can send files but not a folder, so a folder is packed as a tar.gz on its way.

const BLOCK = 512;
const encoder = new TextEncoder();

// Only to save time and bytes. The arena decides what is clutter, and leaves out more.
const isHeavyClutter = (name) => name.startsWith(".") || ["__pycache__", "venv"].includes(name);

/** Every [path, file] below a dropped entry. */
export async function* droppedFiles(entry) {
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))];
    return;
  }
  const reader = entry.createReader();
  const next = () => new Promise((done, fail) => reader.readEntries(done, fail));
  for (let batch = await next(); batch.length; batch = await next()) {
    for (const inner of batch) if (!isHeavyClutter(inner.name)) yield* droppedFiles(inner);
  }
}

/** Every [path, file] that a folder picker gave. */
export function pickedFiles(files) {
  return [...files]
    .map((file) => [file.webkitRelativePath, file])
    .filter(([path]) => !path.split("/").slice(1).some(isHeavyClutter));
}

/** The files as one tar.gz, or null as soon as that has more than `mostBytes`. */
export async function pack(name, files, mostBytes) {
  const parts = [];
  for (const [path, file] of files) {
    // GNU's long-name entry takes a path of any length, in UTF-8.
    parts.push(...member("L", new Blob([path, "\0"])), ...member("0", file));
  }
  parts.push(new Uint8Array(2 * BLOCK));

  const reader = new Blob(parts).stream().pipeThrough(new CompressionStream("gzip")).getReader();
  const packed = [];
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    packed.push(chunk.value);
    size += chunk.value.length;
    if (size > mostBytes) {
      await reader.cancel();
      return null;
    }
  }
  return new File(packed, `${name}.tar.gz`);
}

function member(type, content) {
  const header = new Uint8Array(BLOCK);
  const put = (offset, text) => header.set(encoder.encode(text), offset);
  put(0, "file");
  put(100, "0000644");
  put(124, content.size.toString(8).padStart(11, "0"));
  put(148, " ".repeat(8));
  put(156, type);
  put(257, "ustar  ");
  const checksum = header.reduce((sum, byte) => sum + byte);
  put(148, `${checksum.toString(8).padStart(6, "0")}\0`);
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}
