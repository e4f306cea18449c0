"""What one command knows of a bucket's files, from as few requests as will do.

Each folder is listed at most once. A checkpoint spares the listing of all but the last versions,
and that of the Parquet files, whose names are never used twice.
"""

from contextlib import suppress
from dataclasses import replace

from freshsplit._store.bucket import checkpoints
from freshsplit._store.bucket.checkpoints import Checkpoint, Listing
from freshsplit._store.bucket.connection import DeniedError
from freshsplit._store.bucket.copies import PRIVATE, Copies, Stored, copy_name
from freshsplit._store.bucket.objects import Entry, Objects, at_once, entry_of
from freshsplit._store.bucket.packs import Packs

HOME = "checkpoints"
_NUMBERED, _PACKED = ("receipts", "versions"), ("moves", PRIVATE)
TEXTS = ("versions", "looks", "tags", "")
"""The folders whose files a checkpoint holds."""
_OPEN = (*_NUMBERED, "moves", "looks", "tags", "")
_DIGITS = 6
_NAME = "checkpoint.json.gz"


class View:
    def __init__(self, objects: Objects, is_thorough: bool, last_purge: str) -> None:
        """One that `is_thorough` lists every folder whole."""
        self.objects, self.is_thorough, self.last_purge = objects, is_thorough, last_purge
        self.checkpoints: dict[str, Checkpoint] = {}
        self.fetched = 0
        self._found: dict[str, Listing] = {}
        self._listed: set[str] = set()
        self._texts: dict[str, bytes] = {}
        self._is_denied, self.copies = False, Copies(objects.url, last_purge)

    def follow_purge(self, last_purge: str) -> None:
        self.last_purge, self.copies = last_purge, Copies(self.objects.url, last_purge)
        self.copies.erase_purged()

    def find(self, name: str) -> Stored | None:
        folder, _, last = name.rpartition("/")
        return self.known(folder).get(last) or self.listing(folder).get(last)

    def known(self, folder: str) -> Listing:
        """Files that are there, though maybe not all."""
        if folder not in self._found:
            is_trusted = folder in (*_PACKED, "") and not self.is_thorough
            earlier = self._checkpoint(folder).listings.get(folder, {}) if is_trusted else {}
            self._found[folder] = dict(earlier)
        return self._found[folder]

    def listing(self, folder: str) -> Listing:
        if folder not in self._listed:
            self._found[folder] = self._list(folder)
            self._listed.add(folder)
        return self._found[folder]

    def has_listed(self, folder: str) -> bool:
        return folder in self._listed

    def forget(self, folder: str) -> None:
        """And the folders in it."""
        for each in [name for name in self._found if f"{name}/".startswith(f"{folder}/")]:
            del self._found[each]
            self._listed.discard(each)

    def note(self, name: str, file: Stored, content: bytes | None = None) -> None:
        folder, _, last = name.rpartition("/")
        self.known(folder)[last] = file
        if content is not None:
            self._texts[copy_name(name, file)] = content

    def text(self, name: str, file: Stored) -> bytes:
        """Whoever reads one version, look or tag reads the others too, so those come at once."""
        folder, key = name.rpartition("/")[0], copy_name(name, file)
        if key not in self._texts and folder in TEXTS:
            held, listing = self._checkpoint(folder).texts, self.known(folder)
            keys = {copy_name(each, listing[each]): each for each in listing if "" in listing[each]}
            self._texts |= {k: held[k].encode("latin-1") for k in keys if k in held}
            lacking = [keys[k] for k in keys if k not in self._texts] if folder else []
            self.fetched += len(lacking)
            at_once(lambda each: self._fetch(f"{folder}/{each}"), lacking)
        return self._texts[key] if key in self._texts else self._fetch(name, is_needed=True)

    def packs(self, folder: str) -> Packs:
        packs = self._checkpoint(folder).packs if folder in _PACKED else []
        return Packs(
            self.objects, self.copies, folder, self.known(folder), self._home(folder), packs
        )

    def save(self) -> bool:
        """Write the checkpoints that are behind. False if another writer has come between."""
        outcomes = [self._save(_OPEN, "moves")]
        if PRIVATE in self._found and not self._is_denied:
            outcomes.append(self._save((PRIVATE,), PRIVATE))
        self.objects.delete([name for _, unused in outcomes for name in unused])
        return all(is_saved for is_saved, _ in outcomes)

    def list_all(self) -> None:
        for folder in (*_OPEN, PRIVATE):
            self.listing(folder)

    def may_read_values(self) -> bool:
        self._checkpoint(PRIVATE)
        return not self._is_denied

    def _save(self, folders: tuple[str, ...], packed: str) -> tuple[bool, list[str]]:
        """Also returns the packs that are no longer needed."""
        old, home = self._checkpoint(packed), self._home(packed)
        listings = {folder: self._to_save(folder, old) for folder in folders}
        if listings == old.listings:
            return True, []
        texts = {
            (key := copy_name(name, file)): old.texts.get(key)
            or self.text(f"{folder}/{name}".lstrip("/"), file).decode("latin-1")
            for folder in listings.keys() & TEXTS
            for name, file in listings[folder].items()
        }
        packs = replace(self.packs(packed), listing=listings[packed]).renewed()
        new = Checkpoint(listings, texts, packs, old.stamp)
        try:
            stamp = checkpoints.write(self.objects, f"{home}/{_NAME}", new)
        except FileExistsError:
            # After a lost answer the checkpoint may be this one, and need the new pack.
            stored = checkpoints.read(self.objects, f"{home}/{_NAME}")
            unused = [pack for pack in packs + old.packs if pack not in stored.packs]
            return False, [f"{home}/{pack.name}" for pack in unused]
        self.checkpoints[home] = replace(new, stamp=stamp)
        if home == HOME and not old.stamp:  # for a ledger that is copied into a repository
            self.objects.create(f"{home}/.gitignore", b"*\n")
        return True, [f"{home}/{pack.name}" for pack in old.packs if pack not in packs]

    def _to_save(self, folder: str, old: Checkpoint) -> Listing:
        if folder in _PACKED:
            found = self.known(folder)
            return {name: found[name] for name in found if name.endswith(".parquet")}
        if not folder:
            return {name: file for name, file in self.known("").items() if name.startswith(".git")}
        if folder in self._listed:
            return {name: file for name, file in self._found[folder].items() if "" in file}
        return old.listings.get(folder, {}) | self._found.get(folder, {})

    def _list(self, folder: str) -> Listing:
        if not folder:
            return {name: {"": e} if e else {} for name, e in self.objects.children().items()}
        if folder.partition("/")[0] == PRIVATE and not self.may_read_values():
            return {}
        earlier = self._checkpoint(folder).listings.get(folder) if folder in _NUMBERED else None
        if earlier and not self.is_thorough:
            last = max(earlier)
            later = _by_file(self.objects.under(folder, last[:_DIGITS]))
            if later.get(last) == earlier[last]:
                return earlier | later
        found = _by_file(self.objects.under(folder))
        if folder.startswith(f"{PRIVATE}/"):
            self.copies.keep_only(folder, {copy_name(name, found[name]) for name in found})
        return found

    def _fetch(self, name: str, is_needed: bool = False) -> bytes:
        try:
            content, stamp = self.objects.get(name)
        except FileNotFoundError:
            if is_needed:
                raise
            return b""
        self.note(name, {"": entry_of(len(content), stamp)}, content)
        return content

    def _checkpoint(self, folder: str) -> Checkpoint:
        if (home := self._home(folder)) not in self.checkpoints:
            self.checkpoints[home] = Checkpoint()
            try:
                self.checkpoints[home] = checkpoints.read(self.objects, f"{home}/{_NAME}")
            except DeniedError:
                self._is_denied |= home != HOME and self._denies_values()
            except BaseException:
                del self.checkpoints[home]
                raise
        return self.checkpoints[home]

    def _denies_values(self) -> bool:
        """S3 may also deny a file that is merely not there."""
        with suppress(DeniedError):
            for name in [*self.objects.under(PRIVATE)][:1]:
                self.objects.size(f"{PRIVATE}/{name}")
            return False
        return True

    def _home(self, folder: str) -> str:
        """What holds values lies among them, and is not read after a purge."""
        return f"{PRIVATE}/cache-packs/{self.last_purge}" if folder == PRIVATE else HOME


def _by_file(objects: dict[str, Entry]) -> Listing:
    """Some tools mark a folder with an empty object of its name."""
    found: Listing = {}
    for name, entry in objects.items():
        first, _, rest = name.partition("/")
        found.setdefault(first, {})[rest] = entry
    for file in (file for file in found.values() if len(file) > 1):
        file.pop("", None)
    return found
