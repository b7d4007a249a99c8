"""Reported outcomes, in one SQLite table.

It has a write-ahead log, so that readers and the writer do not wait for each other, and so that a
reader on a read-only volume still gets the last commit of a writer that was killed.
"""

import errno
import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from math import inf
from pathlib import Path
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError
from evocp.store.folder import StoreFolder, sync

FILE_NAME = "outcomes.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS outcomes (
    arrival INTEGER PRIMARY KEY,
    id TEXT,
    time REAL NOT NULL,
    species TEXT NOT NULL,
    evolution TEXT NOT NULL,
    numbers TEXT NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS by_id ON outcomes (id) WHERE id IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_time ON outcomes (time);
CREATE INDEX IF NOT EXISTS by_evolution ON outcomes (species, evolution, time);
"""
_COLUMNS = "id, time, species, evolution, numbers"
_LATEST = "ORDER BY time DESC, arrival DESC LIMIT ?"
_FIELD = "iif(json_valid(numbers), json_extract(numbers, '$.{}'), NULL)"
_CHOSEN = (
    f"coalesce({_FIELD.format('time')}, time) >= :since "
    f"AND coalesce({_FIELD.format('time')}, time) < :until "
    f"AND (:reporter IS NULL OR {_FIELD.format('reporter')} = :reporter)"
)
_DENIALS = ("SQLITE_READONLY", "SQLITE_CANTOPEN")
_PAGE = 10_000
_PATIENCE_SECONDS = 5

logger = logging.getLogger(__name__)


class StoredOutcome(NamedTuple):
    id: str | None
    time: float
    """Its place in the log's order, in seconds since 1970."""
    species: str
    evolution: str
    numbers: str
    """A JSON object of its other fields, so that a new field needs no column."""


class Selection(NamedTuple):
    """Outcomes from `since` up to, and not including, `until`, by the time that they state."""

    since: float = -inf
    until: float = inf
    reporter: str | None = None


class Added(NamedTuple):
    stored: int
    repeated: int
    expired: int


class OutcomeLog:
    def __init__(self, store: Path, place: Path | None) -> None:
        """`place` is a folder, or a file that ends in .sqlite. By default it is the store."""
        self.place = place
        self._in_store, place = store / FILE_NAME, place or store
        self.path = place if place.suffix == ".sqlite" else place / FILE_NAME
        self.folder = StoreFolder(self.path.parent, "outcome log")

    def add(self, outcomes: Sequence[StoredOutcome], limit: int) -> Added:
        """All or none, and on disk before this returns. Past `limit`, the first to arrive go."""
        if len(outcomes) > limit:
            detail = f"The store keeps at most {limit:,} outcomes (EVOCP_MAX_OUTCOMES)."
            raise EvocpError(ErrorCode.TOO_LARGE, detail)
        with self._writing() as database:
            insert = f"INSERT OR IGNORE INTO outcomes ({_COLUMNS}) VALUES (?, ?, ?, ?, ?)"
            stored = database.executemany(insert, outcomes).rowcount if outcomes else 0
            expired = _expire(database, limit)
        if expired:
            logger.warning("The oldest %d outcomes made room, at the limit of %d.", expired, limit)
        return Added(stored, len(outcomes) - stored, expired)

    def delete(self, chosen: Selection) -> int:
        with self._writing() as database:
            deleted = database.execute(f"DELETE FROM outcomes WHERE {_CHOSEN}", chosen._asdict())
            return deleted.rowcount

    def back_up(self, file: Path) -> None:
        """Copy the log as it is at one moment, while others go on writing."""
        draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}.part")
        try:
            with self._reading() as database, closing(sqlite3.connect(draft)) as copy:
                database.backup(copy)
            draft.replace(file)
            sync(file.parent)
        finally:
            draft.unlink(missing_ok=True)

    def stamp(self) -> list[tuple[int, int]]:
        """It differs once the log has changed."""
        files = []
        for suffix in ("", "-wal"):
            with suppress(OSError):
                files.append(Path(f"{self._readable}{suffix}").stat())
        return [(file.st_mtime_ns, file.st_size) for file in files if file.st_size]

    def count(self, pair: Sequence[str] = ()) -> int:
        """All of them, or those of one species and evolution."""
        clause = "WHERE species = ? AND evolution = ?" if pair else ""
        with self._reading() as database:
            (count,) = database.execute(f"SELECT count(*) FROM outcomes {clause}", pair).fetchone()
        return int(count)

    def sample(self, latest: int, of_each: range, most: int) -> list[StoredOutcome]:
        """The `latest` of all, and each evolution's own latest, the oldest first.

        The evolutions share `most` evenly, and each one's share is kept within `of_each`.
        """
        select = f"SELECT time, arrival, {_COLUMNS} FROM outcomes"
        with self._reading() as database:
            pairs = _evolutions(database)
            each = min(max(most // max(len(pairs), 1), of_each.start), of_each.stop)
            rows = database.execute(f"{select} {_LATEST}", [latest]).fetchall()
            for pair in pairs:
                query = f"{select} WHERE species = ? AND evolution = ? {_LATEST}"
                rows += database.execute(query, (*pair, each))
        in_order = sorted({row[:2]: row[2:] for row in rows}.items())
        return [StoredOutcome._make(row) for _, row in in_order]

    def pages(self, chosen: Selection) -> Iterator[list[StoredOutcome]]:
        query = f"SELECT {_COLUMNS} FROM outcomes WHERE {_CHOSEN} ORDER BY time, arrival"
        with self._reading() as database:
            rows = database.execute(query, chosen._asdict())
            while page := rows.fetchmany(_PAGE):
                yield list(map(StoredOutcome._make, page))

    @property
    def _readable(self) -> Path:
        """A log that lay in the store serves until the first write to its new place copies it."""
        return self.path if self.path.exists() else self._in_store

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Until the first outcome is stored, an empty table stands in."""
        path = self._readable.absolute()
        try:
            with closing(sqlite3.connect(_address(path), _PATIENCE_SECONDS, uri=True)) as database:
                if not database.execute("PRAGMA table_info(outcomes)").fetchall():
                    database.executescript(_SCHEMA.replace("TABLE", "TEMP TABLE"))
                yield database
        except sqlite3.Error as error:
            _raise_if_passing(error)
            detail = f"Cannot read {path.name}: {error}."
            raise EvocpError(ErrorCode.STORE_FAILURE, detail) from error

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self.folder.writable():
            if not self.path.exists() and self._in_store.exists():
                self.back_up(self.path)
            try:
                with closing(sqlite3.connect(self.path, _PATIENCE_SECONDS)) as database, database:
                    database.executescript(
                        "PRAGMA journal_mode = WAL; PRAGMA synchronous = EXTRA; "
                        f"PRAGMA cache_size = -32768; BEGIN IMMEDIATE; {_SCHEMA}"
                    )
                    yield database
            except sqlite3.Error as error:
                _raise_if_passing(error)
                is_denied = error.sqlite_errorname.startswith(_DENIALS)
                raise OSError(errno.EROFS if is_denied else errno.EIO, str(error)) from error


def _address(path: Path) -> str:
    """Where to read the log. At rest in a read-only folder, SQLite must not add its other files."""
    if not path.exists():
        return ":memory:"
    is_in_use = any(Path(f"{path}-{kind}").exists() for kind in ("wal", "journal"))
    return path.as_uri() + ("" if is_in_use or os.access(path.parent, os.W_OK) else "?immutable=1")


def _raise_if_passing(error: sqlite3.Error) -> None:
    """Raise if trying again later may help: the log is locked, or no descriptor is free."""
    busy = EvocpError(ErrorCode.OVERLOADED, "The outcome log is busy. Try again in a few seconds.")
    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
        raise busy from error
    try:  # SQLite needs three, and does not say why it could not open a file.
        for descriptor in [*os.pipe(), *os.pipe()]:
            os.close(descriptor)
    except OSError:
        raise busy from error


def _evolutions(database: sqlite3.Connection) -> list[tuple[str, str]]:
    # Hopping along the index reads one entry for each, where DISTINCT would read them all.
    query = "SELECT species, evolution FROM outcomes WHERE {} ORDER BY 1, 2 LIMIT 1"
    same, later = query.format("species = ? AND evolution > ?"), query.format("species > ?")
    pairs = [("", "")]
    while pair := (
        database.execute(same, pairs[-1]).fetchone()
        or database.execute(later, pairs[-1][:1]).fetchone()
    ):
        pairs.append(pair)
    return pairs[1:]


def _expire(database: sqlite3.Connection, limit: int) -> int:
    ends = "SELECT (SELECT max(arrival) FROM outcomes) - (SELECT min(arrival) FROM outcomes)"
    if (database.execute(ends).fetchone()[0] or 0) < limit:  # Far quicker than counting.
        return 0
    excess = max(database.execute("SELECT count(*) FROM outcomes").fetchone()[0] - limit, 0)
    first = "SELECT arrival FROM outcomes ORDER BY arrival LIMIT ?"
    return database.execute(f"DELETE FROM outcomes WHERE arrival IN ({first})", [excess]).rowcount
