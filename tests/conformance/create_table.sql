-- CREATE TABLE and INSERT as posts write them.
SYSTEM STOP MERGES;
CREATE TABLE t
(
    id UInt32 COMMENT 'the key' CODEC(Delta(4), ZSTD(1)), -- a comment
    a UInt8 DEFAULT b + 1, /* reads a later column */
    b DEFAULT id * 2,
    m String MATERIALIZED toString(next),
    next ALIAS id + 1,
    n String NULL,
    d Nullable(Decimal(9, 2)) DEFAULT 1.15,
    `index` UInt8 NOT NULL,
    PRIMARY KEY id,
)
ENGINE = MergeTree PARTITION BY id % 2 SETTINGS index_granularity = 2, min_bytes_for_wide_part = 10485760 COMMENT 'test';
DESCRIBE TABLE t;
INSERT INTO t (id) VALUES (3), (2), (1);
INSERT INTO t VALUES (4, DEFAULT, NULL, NULL, NULL, 1 + 1), (6, 1, 2, 'x', DEFAULT, 0);
INSERT INTO t SETTINGS max_block_size = 1 SELECT 5, NULL, NULL, NULL, NULL, NULL;
INSERT INTO t (id, m) VALUES (1, 'a');
INSERT INTO t (id, next) VALUES (1, 1);
INSERT INTO t (id, id) VALUES (1, 1);
SELECT * FROM t ORDER BY id;
SELECT t.*, m, next FROM t WHERE next > 5 ORDER BY id;
SELECT l.id, r.m FROM t AS l JOIN t AS r ON l.next = r.id ORDER BY ALL;
SELECT partition, name, part_type, rows, level FROM system.parts WHERE table = 't' AND active ORDER BY name;
SELECT engine, partition_key, sorting_key, primary_key, total_rows, comment FROM system.tables WHERE name = 't';
SELECT name, type, position, default_kind FROM system.columns WHERE table = 't' AND database = 'main' ORDER BY position;
SYSTEM START MERGES;
OPTIMIZE TABLE t FINAL;
SELECT partition, rows, min_block_number, max_block_number FROM system.parts WHERE table = 't' AND active ORDER BY name;
SELECT id FROM t WHERE id % 2 = 1 FORMAT TSV;
CREATE TABLE copy AS t;
INSERT INTO copy (id) VALUES (7);
SELECT *, m FROM copy;
CREATE TABLE in_memory AS t ENGINE = Memory;
OPTIMIZE TABLE in_memory;
SELECT name, engine, sorting_key FROM system.tables WHERE name IN ('copy', 'in_memory') ORDER BY name;

CREATE TABLE days (day Date, kind UInt8 PRIMARY KEY) ENGINE = MergeTree PARTITION BY (day, toYYYYMM(day));
INSERT INTO days VALUES ('2020-01-02', 1), ('2020-01-01', 1), ('2020-01-02', 0);
SELECT partition, name, rows FROM system.parts WHERE table = 'days' ORDER BY name;
INSERT INTO days SELECT toDate(number), 1 FROM numbers(101);
INSERT INTO days SELECT toDate(number), 1 FROM numbers(101) SETTINGS max_partitions_per_insert_block = 0;
SELECT count() FROM days;

CREATE TABLE drawn (id UInt8, r UInt64 DEFAULT rand64(), s UInt64 DEFAULT rand64(), u UUID DEFAULT generateUUIDv4(), at DateTime DEFAULT now()) ENGINE = MergeTree ORDER BY (id ASC, at);
INSERT INTO drawn (id) SELECT number FROM numbers(10);
INSERT INTO drawn (id) SELECT number FROM numbers(10);
INSERT INTO drawn (id, r, at) VALUES (1, rand64(), now() - INTERVAL 1 DAY), (2, rand64(), now());
SELECT uniqExact(r), uniqExact(u), countIf(at > now() - INTERVAL 1 HOUR) FROM drawn;

CREATE TABLE selected ENGINE = MergeTree ORDER BY k AS SELECT 3 - number AS k, toString(k) AS s FROM numbers(3);
SELECT * FROM selected FORMAT TSVWithNamesAndTypes;
CREATE OR REPLACE TABLE selected ENGINE = MergeTree ORDER BY () AS (SELECT k + 1 AS k FROM selected);
SELECT * FROM selected;
CREATE TABLE IF NOT EXISTS selected ENGINE = Memory AS SELECT 100 AS k;
CREATE TABLE typed (y String, z UInt8) ENGINE = Memory AS SELECT 1 AS x, 2 AS y;
SELECT * FROM typed;
CREATE TABLE reordered (x UInt8, y String) ENGINE = Memory AS SELECT '1' AS y, 2 AS x;
SELECT * FROM reordered;
CREATE TABLE wider (x UInt8, y UInt8 DEFAULT 5) ENGINE = Memory AS SELECT 1 AS x;
CREATE TABLE hollow ENGINE = Memory EMPTY AS WITH 2 AS two SELECT two;
SELECT count() FROM hollow;
CREATE TABLE plain AS SELECT 1 AS x;
WITH source AS (SELECT number AS n FROM numbers(3)), 10 AS ten INSERT INTO hollow SELECT n + ten FROM source;
INSERT INTO hollow WITH source AS (SELECT 1 AS n) SELECT n FROM source;
INSERT INTO hollow (SELECT 2);
SELECT * FROM hollow;
DESCRIBE (SELECT 1 AS x, [toNullable('a')] AS y);

SET param_ids = [1, 11], param_name = 'it\'s', param_day = '2020-01-01';
SELECT two, {name:String}, {day:Date} + 1 FROM hollow WHERE has({ids:Array(UInt8)}, two) ORDER BY two;
SELECT name, value, changed FROM system.settings WHERE name IN ('join_algorithm', 'join_use_nulls') ORDER BY name SETTINGS join_use_nulls = 1;

CREATE TABLE bad (x UInt32) ENGINE = Memory ORDER BY x;
CREATE TABLE bad (x UInt32, y UInt8) ENGINE = MergeTree ORDER BY x PRIMARY KEY y;
CREATE TABLE bad (x UInt32 CODEC(ZTSD)) ENGINE = Memory;
CREATE TABLE bad (x UInt32 DEFAULT y, y UInt8 DEFAULT x) ENGINE = Memory;
CREATE TABLE bad (x UInt32 DEFAULT y) ENGINE = Memory;
CREATE TABLE bad (x Nullable(UInt32) NOT NULL) ENGINE = Memory;
CREATE TABLE bad (x UInt32) ENGINE = Memry;
CREATE TABLE bad (x UInt32) ENGINE = MergeTree ORDER BY rand();
CREATE TABLE bad ORDER BY x SETTINGS join_use_nulls = 1 AS SELECT 1 AS x;
CREATE TABLE bad ENGINE = Memory AS SELECT 1, NULL;
CREATE TABLE bad ENGINE = Memory AS SELECT 1, 1
