"""The stored format, and the way from each version of it to the next."""

from collections.abc import Callable

from surefoot.checkpoints.database import Row, Transaction
from surefoot.errors import StoreError

# One entry for each format version. A released entry never changes: add another.
# The SQL is common to both databases. Times are seconds since 1970, and documents are JSON text.
# An index's name, less `surefoot_`, may have 30 characters: a named agent's prefix takes the rest.
MIGRATIONS = [
    """
    CREATE TABLE surefoot_format (version INTEGER NOT NULL);
    INSERT INTO surefoot_format VALUES (0);

    CREATE TABLE surefoot_sessions (
        id TEXT PRIMARY KEY,
        user_id TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'init',
        updated_at DOUBLE PRECISION NOT NULL,
        fence BIGINT NOT NULL DEFAULT 0,
        lease_until DOUBLE PRECISION NOT NULL DEFAULT 0,
        turns INTEGER NOT NULL DEFAULT 0,
        steps INTEGER NOT NULL DEFAULT 0,
        evidence INTEGER NOT NULL DEFAULT 0,
        evidence_link TEXT NOT NULL DEFAULT '',
        asked_id TEXT,
        asked_at DOUBLE PRECISION NOT NULL DEFAULT 0,
        minute_began DOUBLE PRECISION NOT NULL DEFAULT 0,
        minute_messages INTEGER NOT NULL DEFAULT 0,
        paused_trace TEXT
    );
    CREATE INDEX surefoot_sessions_by_user ON surefoot_sessions (user_id);
    CREATE INDEX surefoot_sessions_by_age ON surefoot_sessions (updated_at);

    CREATE TABLE surefoot_turns (
        session_id TEXT NOT NULL,
        number INTEGER NOT NULL,
        event_key TEXT NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        event TEXT NOT NULL,
        reply TEXT,
        progress TEXT,
        steps TEXT,
        PRIMARY KEY (session_id, number),
        UNIQUE (session_id, event_key)
    );
    CREATE INDEX surefoot_turns_unfinished ON surefoot_turns (session_id, number)
        WHERE reply IS NULL;

    CREATE TABLE surefoot_checkpoints (
        thread_id TEXT NOT NULL,
        namespace TEXT NOT NULL,
        id TEXT NOT NULL,
        parent_id TEXT,
        checkpoint TEXT,
        metadata TEXT,
        writes TEXT NOT NULL DEFAULT '[]',
        PRIMARY KEY (thread_id, namespace, id)
    );

    CREATE TABLE surefoot_pendings (
        id TEXT PRIMARY KEY,
        session_id TEXT NOT NULL,
        kind TEXT NOT NULL,
        expires_at DOUBLE PRECISION,
        announced INTEGER NOT NULL DEFAULT 0,
        write_key TEXT,
        pending TEXT NOT NULL
    );
    CREATE INDEX surefoot_pendings_by_session ON surefoot_pendings (session_id);
    CREATE INDEX surefoot_pendings_by_expiry ON surefoot_pendings (expires_at);
    CREATE INDEX surefoot_inbox ON surefoot_pendings (id) WHERE kind <> 'confirm';

    CREATE TABLE surefoot_ledger (
        write_key TEXT PRIMARY KEY,
        user_key TEXT NOT NULL,
        number INTEGER NOT NULL,
        session_id TEXT,
        tool TEXT NOT NULL,
        state TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        fingerprint TEXT NOT NULL,
        args TEXT NOT NULL,
        bare_args TEXT NOT NULL,
        outcome TEXT,
        UNIQUE (user_key, number)
    );
    CREATE INDEX surefoot_ledger_by_session ON surefoot_ledger (session_id);
    CREATE INDEX surefoot_ledger_unsettled ON surefoot_ledger (user_key)
        WHERE state IN ('started', 'unknown');

    CREATE TABLE surefoot_evidence (
        session_id TEXT NOT NULL,
        number INTEGER NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (session_id, number)
    )
    """,
    """
    ALTER TABLE surefoot_sessions DROP COLUMN asked_at;
    ALTER TABLE surefoot_sessions ADD COLUMN asked_by TEXT;

    CREATE TABLE surefoot_rates (
        user_key TEXT PRIMARY KEY,
        minute_began DOUBLE PRECISION NOT NULL,
        minute_messages INTEGER NOT NULL
    );

    ALTER TABLE surefoot_ledger ADD COLUMN screened INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX surefoot_ledger_unscreened ON surefoot_ledger (write_key)
        WHERE session_id IS NULL AND screened = 0;

    ALTER TABLE surefoot_ledger ADD COLUMN approved_by TEXT;
    ALTER TABLE surefoot_ledger ADD COLUMN approved_at DOUBLE PRECISION;
    ALTER TABLE surefoot_ledger ADD COLUMN settled_by TEXT;
    ALTER TABLE surefoot_ledger ADD COLUMN settled_at DOUBLE PRECISION;
    CREATE INDEX surefoot_ledger_by_age ON surefoot_ledger (at);

    ALTER TABLE surefoot_sessions ADD COLUMN started_at DOUBLE PRECISION;
    ALTER TABLE surefoot_sessions ADD COLUMN first_message TEXT NOT NULL DEFAULT '';
    ALTER TABLE surefoot_sessions ADD COLUMN outcome TEXT NOT NULL DEFAULT 'no_request';
    ALTER TABLE surefoot_sessions ADD COLUMN reason TEXT NOT NULL DEFAULT '';
    ALTER TABLE surefoot_sessions ADD COLUMN waits TEXT;
    ALTER TABLE surefoot_sessions ADD COLUMN had_staff INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE surefoot_sessions ADD COLUMN tokens BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE surefoot_sessions ADD COLUMN cost DOUBLE PRECISION NOT NULL DEFAULT 0;
    CREATE INDEX surefoot_sessions_with_staff ON surefoot_sessions (user_id, had_staff)
        WHERE had_staff = 1;

    CREATE TABLE surefoot_tallies (
        session_id TEXT NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        turn INTEGER NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (session_id, kind, name, turn)
    );
    CREATE INDEX surefoot_tallies_by_kind ON surefoot_tallies (kind, name, at);

    ALTER TABLE surefoot_pendings ADD COLUMN queue TEXT;
    ALTER TABLE surefoot_pendings ADD COLUMN opened_at DOUBLE PRECISION;
    ALTER TABLE surefoot_pendings ADD COLUMN words TEXT NOT NULL DEFAULT '';
    ALTER TABLE surefoot_pendings ADD COLUMN owner TEXT;
    ALTER TABLE surefoot_pendings ADD COLUMN unread INTEGER NOT NULL DEFAULT 1;

    CREATE TABLE surefoot_closed_cases (
        id TEXT PRIMARY KEY,
        session_id TEXT NOT NULL,
        kind TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        waited DOUBLE PRECISION NOT NULL,
        pending TEXT NOT NULL,
        ending TEXT NOT NULL
    );
    CREATE INDEX surefoot_closed_by_session ON surefoot_closed_cases (session_id);
    CREATE INDEX surefoot_closed_by_age ON surefoot_closed_cases (at, kind, waited);

    ALTER TABLE surefoot_ledger ADD COLUMN reference TEXT;
    CREATE INDEX surefoot_ledger_by_reference ON surefoot_ledger (reference)
        WHERE reference IS NOT NULL;
    CREATE INDEX surefoot_ledger_accepted ON surefoot_ledger (at) WHERE state = 'accepted';
    CREATE TABLE surefoot_completions (
        reference TEXT NOT NULL,
        ok INTEGER NOT NULL,
        message TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (reference, ok)
    )
    """,
    """
    ALTER TABLE surefoot_turns ADD COLUMN received_at DOUBLE PRECISION;
    ALTER TABLE surefoot_turns ADD COLUMN controls TEXT;
    ALTER TABLE surefoot_turns ADD COLUMN shown TEXT;
    ALTER TABLE surefoot_sessions ADD COLUMN recipients TEXT;
    CREATE TABLE surefoot_outbox (
        session_id TEXT NOT NULL,
        queue TEXT NOT NULL,
        turn INTEGER NOT NULL,
        place INTEGER NOT NULL,
        hook TEXT NOT NULL,
        event_key TEXT NOT NULL,
        payload TEXT NOT NULL,
        failures INTEGER NOT NULL DEFAULT 0,
        due_at DOUBLE PRECISION NOT NULL DEFAULT 0,
        PRIMARY KEY (session_id, queue, turn, place)
    );

    ALTER TABLE surefoot_sessions ADD COLUMN suggestion_tokens BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE surefoot_sessions ADD COLUMN suggestion_cost DOUBLE PRECISION NOT NULL DEFAULT 0;
    CREATE TABLE surefoot_switches (
        number INTEGER PRIMARY KEY,
        switch TEXT NOT NULL,
        disabled TEXT NOT NULL
    );

    ALTER TABLE surefoot_closed_cases ADD COLUMN abandoned INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE surefoot_notes (session_id TEXT NOT NULL, note TEXT NOT NULL);
    CREATE INDEX surefoot_notes_by_session ON surefoot_notes (session_id);

    DROP INDEX surefoot_ledger_unscreened;
    CREATE INDEX surefoot_ledger_unscreened ON surefoot_ledger (write_key)
        WHERE session_id IS NULL AND screened < 2;

    CREATE TABLE surefoot_translations (
        language TEXT NOT NULL,
        digest TEXT NOT NULL,
        original TEXT NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (language, digest)
    )
    """,
]


def stored_version(query: Callable[[str], list[Row]], where: str) -> int:
    """The format of an existing store. Refuses one that this release can't read."""
    versions = [row["version"] for row in query("SELECT version FROM surefoot_format")]
    if len(versions) != 1 or not isinstance(versions[0], int) or versions[0] < 1:
        raise StoreError(f"{where} has a damaged surefoot_format table. It was left untouched.")
    if versions[0] > len(MIGRATIONS):
        raise StoreError(
            f"{where} has format {versions[0]}, and this Surefoot reads up to {len(MIGRATIONS)}. "
            "It was left untouched: upgrade Surefoot."
        )
    return versions[0]


def migrate(tx: Transaction, version: int) -> None:
    """Bring a store of this format up to the current one."""
    for script in MIGRATIONS[version:]:
        for statement in script.split(";"):
            tx.change(statement)
    if 0 < version < 3:
        from surefoot.checkpoints.migrations import upgrade_documents

        upgrade_documents(tx, version)
    tx.change("UPDATE surefoot_format SET version = ?", len(MIGRATIONS))
