"""Many small Parquet files of a folder in one ZIP file, which takes one request."""

import tempfile
import uuid
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from freshsplit._store.bucket.checkpoints import Listing, Pack
from freshsplit._store.bucket.copies import Copies, Stored, copy_name, object_name, size_of
from freshsplit._store.bucket.objects import Objects, at_once

_SMALL_FILE, _SMALL_PACK, _LARGE_PACK = 2**21, 2**23, 2**26
"""Bytes. A small pack is always written again with the new files, and a large one never."""
_MOST_LOOSE = 2


@dataclass(frozen=True)
class Packs:
    objects: Objects
    copies: Copies
    folder: str
    listing: Listing
    home: str
    """The folder of the packs."""
    packs: list[Pack]

    def fetch(self, name: str) -> None:
        """Copy a file here, and with it those of its pack."""
        member = copy_name(name, self.listing[name])
        if pack := next((pack for pack in self.packs if member in pack.members), None):
            self._unpack(pack)
        self._download(name)

    def renewed(self) -> list[Pack]:
        """Upload a pack of the loose files, if those are many, with the last packs that are not
        much larger. So the packs stay few."""
        small = {
            copy_name(name, file): name
            for name, file in self.listing.items()
            if name.endswith(".parquet") and size_of(file) <= _SMALL_FILE
        }
        packs = list(self.packs)
        members = small.keys() - {member for pack in packs for member in pack.members}
        if len(members) <= _MOST_LOOSE:
            return packs
        size = sum(size_of(self.listing[small[member]]) for member in members)
        while packs and packs[-1].size < min(max(2 * size, _SMALL_PACK), _LARGE_PACK):
            self._unpack(pack := packs.pop())
            members, size = members | (small.keys() & pack.members), size + pack.size
        at_once(self._download, [small[member] for member in members])
        return [*packs, self._upload(sorted(members))]

    def _upload(self, members: list[str]) -> Pack:
        name, here = f"{uuid.uuid4().hex[:12]}.zip", self.copies.folder(self.folder)
        with tempfile.TemporaryDirectory(prefix=".", dir=here) as scratch:
            with zipfile.ZipFile(path := Path(scratch, name), "w") as archive:
                for member in (here / each for each in members):
                    for part in filter(Path.is_file, [member, *member.glob("*")]):
                        archive.write(part, part.relative_to(here))
            return Pack(name, self.objects.put(f"{self.home}/{name}", path).size, members)

    def _unpack(self, pack: Pack) -> None:
        """Another writer may have replaced it. Then its files are fetched one by one."""
        members, here = {*pack.members}, self.copies.folder(self.folder)
        lacking = {
            member: name
            for name, file in self.listing.items()
            if (member := copy_name(name, file)) in members and not self._is_here(name, file)
        }
        if not lacking:
            return
        here.mkdir(parents=True, exist_ok=True)
        with (
            suppress(FileNotFoundError, zipfile.BadZipFile),
            tempfile.TemporaryDirectory(prefix=".", dir=here) as scratch,
        ):
            self.objects.download(f"{self.home}/{pack.name}", path := Path(scratch, "pack"))
            with zipfile.ZipFile(path) as archive:
                archive.extractall(scratch)
            for member in lacking:
                with suppress(OSError):  # another process was quicker
                    Path(scratch, member).replace(here / member)
        at_once(self._download, lacking.values())

    def _download(self, name: str) -> None:
        if not self._is_here(name, file := self.listing[name]):
            with suppress(FileNotFoundError):  # whoever reads it will tell
                at_once(partial(self._download_part, name), file)

    def _download_part(self, name: str, part: str) -> None:
        whole = f"{self.folder}/{name}"
        path = self.copies.path(whole, self.listing[name]) / part
        self.objects.download(object_name(whole, part), path)

    def _is_here(self, name: str, file: Stored) -> bool:
        return self.copies.has(f"{self.folder}/{name}", file)
