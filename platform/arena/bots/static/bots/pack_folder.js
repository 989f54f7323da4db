// Packs a folder as a .tar.gz file in the browser, because a form can only send files.

const BLOCK_BYTES = 512;
const encoder = new TextEncoder();

// The site decides what is part of a bot (`is_left_out`). Only what it would leave out anyway is
// skipped here, so that large folders and hidden secrets are not sent.
const GENERATED = /(^|\/)(\.(?!cargo$)[^/]*|__pycache__|venv|target\/(debug|release|tmp))$/;
const VIRTUAL_ENVIRONMENT_PARTS = ["bin", "scripts", "lib", "lib64", "include", "share", "pyvenv.cfg"];
// Cargo verifies every file of a vendored crate, hidden or not.
const CRATE_MARKER = ".cargo-checksum.json";

/**
 * Yield [path, file] for the files to upload, and add the paths of what is skipped to `skipped`.
 * A node has a `name`, and either `getFile()` or `getChildren()`.
 */
export async function* listFiles(nodes, skipped, prefix = "", isInCrate = false) {
  const names = new Set(nodes.map(({ name }) => name));
  isInCrate ||= names.has(CRATE_MARKER);
  for (const node of nodes) {
    const path = prefix + node.name;
    const isEnvironment = names.has("pyvenv.cfg") && VIRTUAL_ENVIRONMENT_PARTS.includes(node.name.toLowerCase());
    if (isEnvironment || (!isInCrate && GENERATED.test(path))) skipped.push(path);
    else if (node.getFile) yield [path, await node.getFile()];
    else yield* listFiles(await node.getChildren(), skipped, `${path}/`, isInCrate);
  }
}

/** Return the node for a dropped file or folder. */
export function makeDroppedNode(entry) {
  const { name } = entry;
  if (entry.isFile) return { name, getFile: () => new Promise((resolve, reject) => entry.file(resolve, reject)) };
  const getChildren = async () => {
    const reader = entry.createReader();
    const readBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    const children = [];
    for (let batch = await readBatch(); batch.length; batch = await readBatch()) children.push(...batch);
    return children.map(makeDroppedNode);
  };
  return { name, getChildren };
}

/** Return the node for the folder whose files a folder picker has listed. */
export function makePickedNode(files, depth = 0) {
  const split = (file) => file.webkitRelativePath.split("/");
  const parts = split(files[0]);
  if (parts.length === depth + 1) return { name: parts[depth], getFile: () => files[0] };
  const getChildren = () => {
    const groups = new Map();
    for (const file of files) {
      const name = split(file)[depth + 1];
      if (!groups.has(name)) groups.set(name, []);
      groups.get(name).push(file);
    }
    return [...groups.values()].map((group) => makePickedNode(group, depth + 1));
  };
  return { name: parts[depth], getChildren };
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
