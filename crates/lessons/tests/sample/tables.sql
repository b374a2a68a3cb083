SET param_n = 2000, param_seed = 1;
CREATE TABLE small ENGINE = MergeTree ORDER BY id AS SELECT number * 1000 AS id FROM numbers(10);
CREATE TABLE big (id UInt64, v UInt64) ENGINE = MergeTree ORDER BY id;
INSERT INTO big SELECT number * 1000, number + {seed:UInt64} FROM numbers({n:UInt64});
