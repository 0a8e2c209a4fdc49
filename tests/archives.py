"""Zip files and WARC files for tests. A WARC's records are written by hand, after ISO 28500."""

import gzip
import warnings
import zipfile
from urllib.parse import quote

DATE = "1998-12-02T23:04:10Z"


def write_zip(path, entries, method=zipfile.ZIP_DEFLATED):
    """`entries` has the content of each name or ZipInfo, as a dict or as pairs."""
    with zipfile.ZipFile(path, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in entries.items() if isinstance(entries, dict) else entries:
            archive.writestr(name, content)
    return path


def record(kind, url, block, date=DATE, **fields):
    headers = {"WARC-Type": kind, "WARC-Target-URI": url, "WARC-Date": date, "Content-Length": len(block)}
    return _head("WARC/1.0", headers | fields) + block + b"\r\n\r\n"


def response(url, body=b"", status="200 OK", date=DATE, kind="response", warc=None, **headers):
    body = body.encode() if isinstance(body, str) else body
    return record(kind, url, _head(f"HTTP/1.1 {status}", headers) + body, date, **(warc or {}))


def _head(first_line, headers):
    lines = [first_line, *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def write_warc(path, records):
    path.write_bytes(b"".join(map(gzip.compress, records) if path.suffix == ".gz" else records))
    return path


def files_of(folder):
    """The bytes of each file below a folder, by its name from there."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def zip_of(folder, path):
    return write_zip(path, {f"{folder.name}/{name}": data for name, data in files_of(folder).items()})


def warc_of(folder, path):
    site = f"http://old.example/~ann/{quote(folder.name)}/"
    files = files_of(folder).items()
    return write_warc(path, [response(site + quote(name, errors="surrogateescape"), data) for name, data in files])
