"""The jobs that make a site's files, and the digests by which a later run knows what is current."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from vrmltool.common.diagnostics import Sink
from vrmltool.files.record import checksum
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.web import jobs
from vrmltool.web.addresses import Addresses
from vrmltool.web.jobs import Content, Job
from vrmltool.web.pages import OURS
from vrmltool.web.software import software_digest
from vrmltool.web.stamps import stamp_of, stamped_name

COMPRESSED = ".gz"  # page/downloads.js unpacks a file whose name ends in this.


class JobList:
    """The stamped names of a `live` site stay as they are when a file is saved, since no cache may keep one."""

    def __init__(self, inventory: Inventory, addresses: Addresses, *, live: bool) -> None:
        self.by_name: dict[str, Job] = {}  # The job that makes each file of the site.
        self.is_live = live
        self.checksum = cache(checksum)
        self._inventory = inventory
        self._addresses = addresses

    def add_job(
        self,
        names: Sequence[str],
        make: Callable[[Sink], tuple[Content, ...]],
        sources: Iterable[Path],
        parameters: object = None,
    ) -> None:
        job = Job(tuple(names), make, tuple(sources), self._with_read_options(parameters))
        for name in names:
            self.by_name[name] = job

    def add_copy(self, name: str, file: Path) -> None:
        self.add_job([name], partial(jobs.unchanged, file), [file])

    def add_bytes(self, name: str, data: bytes) -> None:
        self.add_job([name], partial(jobs.unchanged, data), [], hashlib.sha256(data).hexdigest())

    def add_stamped_job(
        self,
        folder: str,
        path: Path,
        suffixes: Sequence[str],
        make: Callable[[Sink], tuple[Content, ...]],
        sources: Sequence[Path],
        parameters: object = None,
    ) -> list[str]:
        """Add a job whose files are named after `path`, and return their names.

        A page has to name a file before that is made, so the stamp is a digest of what the file is made from.
        """
        version = partial(self._digest, self._with_read_options(parameters), sources)
        names = [self._stamped_name(folder, path, suffix, version) for suffix in suffixes]
        self.add_job(names, make, sources, parameters)
        return names

    def add_stamped_copy(self, folder: str, path: Path, suffix: str) -> str:
        name = self._stamped_name(folder, path, suffix, partial(self.checksum, path))
        self.add_copy(name, path)
        return name

    def add_text(self, path: Path, suffix: str, make: Callable[[Sink], tuple[bytes]], parameters: object) -> str:
        """Add what the player gets for a world or a script. Compressing it would only delay a live page."""
        if not self.is_live:
            suffix += COMPRESSED
            make = partial(jobs.compressed, make)
        [name] = self.add_stamped_job("files", path, [suffix], make, [path], parameters)
        return name

    def digest_of(self, job: Job) -> str:
        """A digest of all that the job's files are made from."""
        return self._digest(job.parameters, job.sources)

    def _digest(self, parameters: str, sources: Iterable[Path]) -> str:
        inputs = [software_digest(), parameters, *map(self.checksum, sources)]
        return hashlib.sha256(repr(inputs).encode()).hexdigest()

    def _stamped_name(self, folder: str, path: Path, suffix: str, version: Callable[[], str]) -> str:
        """A name in one of our folders. `version` gives a digest of the content, which a live site does not need."""
        route = self._addresses.route(path)
        stamp = stamp_of(route) if self.is_live else stamp_of(route, version())
        return f"{OURS}/{folder}/{stamped_name(route, stamp, suffix)}"

    def _with_read_options(self, parameters: object) -> str:
        return repr((self._read_options, parameters))

    @cached_property
    def _read_options(self) -> object:
        """The options that can change what a job makes, with paths from the folder so that it can be moved."""
        options = self._inventory.options
        relative = self._inventory.relative
        mirrors = {prefix: relative(folder.resolve()) for prefix, folder in options.url_map.items()}
        root = options.root or options.folder
        way_to_root = relative(root.resolve()) if root else None
        return options.encoding, options.limits, mirrors, way_to_root
