"""A Storage in memory, as a bucket would be: queries see only local copies of its files."""

import errno
import os
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path


class Memory:
    """`states` has the files after each write. The disk is full at step `fails_at`."""

    lacks_checkpoint = False

    def __init__(self, location, files=(), fails_at=None):
        self.location, self.files, self.states = location, dict(files), []
        self._steps, self._fails_at = 0, fails_at
        self._copies = tempfile.TemporaryDirectory()

    @property
    def has_failed(self):
        return self._fails_at is not None and self._steps > self._fails_at

    def read(self, name):
        if name not in self.files:
            raise FileNotFoundError(name)
        return self.files[name]

    def list(self, folder):
        start = f"{folder}/".lstrip("/")
        return sorted({name.removeprefix(start).split("/")[0] for name in self._under(folder)})

    def size(self, name):
        names = [name] if name in self.files else self._under(name)
        return sum(len(self.files[each]) for each in names) if names else None

    def create(self, name, content):
        if name in self.files:
            raise FileExistsError(name)
        self._write(self.files | {name: content})

    @contextmanager
    def upload(self, name):
        with tempfile.TemporaryDirectory() as folder:
            yield (path := Path(folder, "file"))
            self._write(self.files | {name: path.read_bytes()})

    def local_path(self, name):
        path = Path(self._copies.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.files[name]) if name in self.files else path.unlink(missing_ok=True)
        return path

    def delete(self, *names):
        named = {*names, *(each for name in names for each in self._under(name))}
        if gone := named & self.files.keys():
            self._write({key: held for key, held in self.files.items() if key not in gone})

    def lock(self, what=""):
        return nullcontext()

    def fresh(self, is_thorough=False):
        return self

    def note_purge(self, digest):
        pass

    def checkpoint(self):
        pass

    def _under(self, folder):
        return [name for name in self.files if not folder or name.startswith(f"{folder}/")]

    def _write(self, files):
        """A write can fail before it has had its effect, or after."""
        self._step()
        self.files = files
        self.states.append(files)
        self._step()

    def _step(self):
        self._steps += 1
        if self._steps - 1 == self._fails_at:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
