"""The format of the SQLite file."""

# Entry n takes a store from format n to n + 1. Released entries never change.
MIGRATIONS = (
    """
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        label TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        origin TEXT NOT NULL,
        version TEXT NOT NULL,
        session TEXT NOT NULL,
        created REAL NOT NULL,
        size INTEGER NOT NULL,
        lines INTEGER NOT NULL,
        first_chunk INTEGER NOT NULL,
        last_chunk INTEGER NOT NULL,
        model TEXT NOT NULL
    );
    CREATE INDEX sources_by_model ON sources (model);
    CREATE TABLE chunks (
        id INTEGER PRIMARY KEY,
        source INTEGER NOT NULL,
        first_line INTEGER NOT NULL,
        last_line INTEGER NOT NULL,
        kind INTEGER NOT NULL,
        title TEXT NOT NULL,
        header TEXT NOT NULL,
        text BLOB NOT NULL
    );
    CREATE VIRTUAL TABLE terms USING fts5 (
        title, body, content = '', contentless_delete = 1,
        tokenize = 'porter unicode61 remove_diacritics 2'
    );
    INSERT INTO terms (terms, rank) VALUES ('automerge', 8);
    CREATE VIRTUAL TABLE vocabulary USING fts5 (words, tokenize = 'trigram', detail = none);
    CREATE TABLE vector_model (model TEXT NOT NULL);
    """,
    """
    ALTER TABLE sources ADD command TEXT NOT NULL DEFAULT '';
    ALTER TABLE sources ADD folder TEXT NOT NULL DEFAULT '';
    ALTER TABLE sources ADD exit_code INTEGER;
    ALTER TABLE sources ADD sequence INTEGER NOT NULL DEFAULT 0;
    UPDATE sources SET sequence = CAST(created * 1e9 AS INTEGER) + id;
    CREATE INDEX sources_by_sequence ON sources (sequence);
    CREATE INDEX sources_by_run ON sources (command, folder, sequence) WHERE command != '';
    CREATE INDEX sources_by_origin ON sources (origin) WHERE origin != '';

    ALTER TABLE sources ADD kept INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sources ADD used REAL NOT NULL DEFAULT 0;
    -- Format 1 tells output from other text only by the id that ends its label.
    UPDATE sources SET used = created, kept = origin != '' OR version = '' AND (
        label GLOB 'untitled#*'
        OR label NOT GLOB '*#[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]'
    );
    -- Files are read again, since more is masked and converted now.
    UPDATE sources SET version = 'format 1' WHERE origin != '';
    CREATE INDEX sources_by_use ON sources (used) WHERE NOT kept;

    -- A plain table takes rows eight times as fast as `vec0`, and its index can be scanned in part.
    CREATE TABLE embeddings (
        model TEXT NOT NULL, chunk INTEGER NOT NULL, signs BLOB NOT NULL, exact BLOB NOT NULL
    );
    CREATE INDEX signs ON embeddings (model, chunk, signs);
    -- Format 1 has this table only once a model has been used.
    CREATE VIRTUAL TABLE IF NOT EXISTS vectors USING vec0 (signs bit[8], +exact blob);
    INSERT INTO embeddings SELECT model, vectors.rowid, signs, exact FROM vector_model, vectors;
    DROP TABLE vectors;

    -- Format 1 has no mark for a word that is so long that it is listed in pieces.
    UPDATE vocabulary SET words = words || ' ???'
    WHERE words GLOB '*' || replace(printf('%.48c', 'x'), 'x', '[^ ]') || '*';
    -- Sources whose words are not in `vocabulary` yet.
    CREATE TABLE unlisted (source INTEGER PRIMARY KEY);
    -- Room for the segments of the largest text, whose merging is put off.
    INSERT INTO terms (terms, rank) VALUES ('crisismerge', 512), ('usermerge', 8);
    """,
)
FORMAT = len(MIGRATIONS)
