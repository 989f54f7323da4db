"""Makes uploads out of {name: content}. A name may be a ZipInfo or a TarInfo."""

import io
import tarfile
import zipfile

GZIP_TIME = slice(4, 8)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def make_zip(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in files.items():
            if isinstance(name, str):
                # ZipInfo has a fixed date, so the archive has the same bytes in every run.
                archive.writestr(zipfile.ZipInfo(name), as_bytes(content), method)
            else:
                archive.writestr(name, as_bytes(content))
    return out.getvalue()


def make_tar(files, mode="w:gz", format=tarfile.PAX_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode, format=format) as archive:
        for name, content in files.items():
            entry = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    if mode == "w:gz":
        out.getbuffer()[GZIP_TIME] = bytes(4)
    return out.getvalue()


def make_tar_info(name, type=tarfile.REGTYPE, size=0):
    entry = tarfile.TarInfo(name)
    entry.type, entry.size, entry.linkname = type, size, "bot.py"
    return entry


def write_files(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def read_files(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
