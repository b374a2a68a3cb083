-- Spills, composite keys, ASOF, FINAL, windows and chains of joins.
-- measure: readings=6000000
SET param_readings = 100000;

CREATE TABLE readings (meter UInt32, at DateTime, site UInt32, value Float64, batch UInt64) ENGINE = MergeTree ORDER BY (meter, at);
CREATE TABLE tariffs (meter UInt32, at DateTime, price Float64) ENGINE = MergeTree ORDER BY (meter, at);
CREATE TABLE batches (batch UInt64, site UInt32, note String, version UInt32) ENGINE = ReplacingMergeTree(version) ORDER BY batch;
CREATE TABLE bands (low Float64, high Float64) ENGINE = MergeTree ORDER BY low;

INSERT INTO readings SELECT intHash64(number) % intDiv({readings:UInt64}, 100) * 37, toDateTime('2025-01-01 00:00:00') + intHash64(number + 1) % 9000000, intHash64(number + 2) % 500, intHash64(number + 3) % 100000 / 100, intHash64(number + 4) % intDiv({readings:UInt64}, 2) * 11 FROM numbers({readings:UInt64});
INSERT INTO tariffs SELECT intDiv(number, 25) * 37, toDateTime('2025-01-01 00:00:00') + number % 25 * 360000, number % 13 FROM numbers(intDiv({readings:UInt64}, 4));
INSERT INTO batches SELECT number * 11, number % 500, concat('batch note ', toString(number)), 1 FROM numbers(intDiv({readings:UInt64}, 2));
INSERT INTO batches SELECT number * 55, number % 500, concat('amended ', toString(number)), 2 FROM numbers(intDiv({readings:UInt64}, 10));
INSERT INTO bands SELECT number * 100, number * 100 + 100 FROM numbers(10);

-- name: price__asof
SELECT sum(r.value * t.price) FROM readings AS r ASOF JOIN tariffs AS t ON r.meter = t.meter AND r.at >= t.at;
-- name: price__fan_out
SELECT sum(r.value * t.price) FROM readings AS r JOIN tariffs AS t ON r.meter = t.meter WHERE r.site < 100;
-- name: price__two_keys
SELECT sum(r.value), sum(t.price) FROM tariffs AS t LEFT JOIN readings AS r ON r.meter = t.meter AND r.at = t.at;
-- name: notes__final
SELECT max(note) FROM batches FINAL;
-- name: notes__arg_max
SELECT max(latest) FROM (SELECT argMax(note, version) AS latest FROM batches GROUP BY batch);
-- name: notes__limit_by
SELECT max(note) FROM (SELECT note FROM batches ORDER BY version DESC LIMIT 1 BY batch);
-- name: noted__hash
SELECT max(b.note), sum(r.value) FROM readings AS r JOIN batches AS b ON r.batch = b.batch;
-- name: noted__final
SELECT max(b.note), sum(r.value) FROM readings AS r JOIN batches AS b FINAL ON r.batch = b.batch;
-- name: noted__grace_by_size
-- only: 24.8
SELECT max(b.note), sum(r.value) FROM readings AS r JOIN batches AS b ON r.batch = b.batch SETTINGS join_algorithm = 'grace_hash', max_bytes_in_join = 120000000;
-- name: noted__auto
-- only: 24.8
SELECT max(b.note), sum(r.value) FROM readings AS r JOIN batches AS b ON r.batch = b.batch WHERE r.site < 100 SETTINGS join_algorithm = 'auto', max_bytes_in_join = 100000000;
-- name: noted__external
-- only: 26.12
SELECT max(b.note), sum(r.value) FROM readings AS r JOIN batches AS b ON r.batch = b.batch SETTINGS max_bytes_before_external_join = 150000000;
-- name: noted__partial_on_disk
SELECT max(b.note), sum(r.value) FROM readings AS r JOIN batches AS b ON r.batch = b.batch WHERE r.site < 25 SETTINGS join_algorithm = 'partial_merge', max_bytes_in_join = 50000000;
-- name: noted__sorting
SELECT max(b.note), sum(r.value) FROM readings AS r JOIN batches AS b ON r.batch = b.batch SETTINGS join_algorithm = 'full_sorting_merge';
-- name: noted__chain
SELECT max(b.note), sum(t.price) FROM readings AS r JOIN batches AS b ON r.batch = b.batch ANY LEFT JOIN tariffs AS t ON t.meter = r.meter;
-- name: unread__anti
SELECT count() FROM batches AS b ANTI LEFT JOIN readings AS r ON r.batch = b.batch;
-- name: unread__not_in
SELECT count() FROM batches WHERE batch NOT IN (SELECT batch FROM readings);
-- name: banded__cross
SELECT sum(b.low) FROM readings AS r CROSS JOIN bands AS b WHERE r.value >= b.low AND r.value < b.high;
-- name: groups__in_memory
SELECT batch, avg(value) AS a, max(at) FROM readings GROUP BY batch ORDER BY a DESC LIMIT 3;
-- name: groups__external
SELECT batch, avg(value) AS a, max(at) FROM readings GROUP BY batch ORDER BY a DESC LIMIT 3 SETTINGS max_bytes_before_external_group_by = 80000000;
-- name: groups__medians
SELECT site, quantileExact(0.5)(value) AS a FROM readings GROUP BY site ORDER BY a DESC LIMIT 3;
-- name: groups__window
SELECT max(n) FROM (SELECT row_number() OVER (PARTITION BY site ORDER BY value) AS n FROM readings);
