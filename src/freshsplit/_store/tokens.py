"""Tokens: a file each, named by the token's digest. The token itself is stored nowhere."""

import hashlib
from pathlib import Path

from freshsplit._model.contest import Holder
from freshsplit._store import server_folder


def digest_of(token: str) -> str:
    """A token is 256 random bits, so a quick hash is as safe as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def read_holder(ledger: Path, digest: str) -> Holder | None:
    """None also if the token has been revoked."""
    holder = server_folder.read(Holder, _folder(ledger) / f"{digest}.json")
    return holder if holder and not holder.revoked else None


def read_holders(ledger: Path) -> dict[str, Holder]:
    """By digest, the oldest first."""
    found = ((p.stem, server_folder.read(Holder, p)) for p in _folder(ledger).glob("*.json"))
    holders = [(digest, holder) for digest, holder in found if holder]
    return dict(sorted(holders, key=lambda pair: pair[1].issued))


def write_holder(ledger: Path, digest: str, holder: Holder) -> None:
    server_folder.write(_folder(ledger) / f"{digest}.json", holder)


def _folder(ledger: Path) -> Path:
    return server_folder.beside(ledger) / "tokens"
