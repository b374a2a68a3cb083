-- Stock movements against a product catalogue: one join under each algorithm,
-- with the cost read back from the query log.

CREATE TABLE products
ENGINE = MergeTree
ORDER BY sku
AS SELECT
    toUInt32(number) AS sku,
    concat('part-', lower(hex(intHash32(number)))) AS label,
    toLowCardinality(['bolts', 'cables', 'paint', 'timber', 'tools'][number % 5 + 1]) AS category,
    CAST(50 + cityHash64(number) % 5000, 'UInt32') AS grams
FROM numbers(60000);

CREATE TABLE movements
(
    sku UInt32,
    bay UInt8,
    qty Int32,
    moved_on Date
)
ENGINE = MergeTree
ORDER BY (sku, moved_on);

INSERT INTO movements SELECT intHash64(number) % 65000, number % 12, toInt32(number % 41) - 15, toDate('2024-09-02') + number % 28 FROM numbers_mt(200000);

-- name: hash
SELECT category, sum(qty * grams) AS net_grams FROM movements AS m INNER JOIN products AS p ON m.sku = p.sku GROUP BY category ORDER BY category
SETTINGS join_algorithm = 'hash', log_comment = 'bench_hash';

-- name: parallel_hash
SELECT category, sum(qty * grams) AS net_grams FROM movements AS m INNER JOIN products AS p ON m.sku = p.sku GROUP BY category ORDER BY category
SETTINGS join_algorithm = 'parallel_hash', log_comment = 'bench_parallel_hash';

-- name: grace_hash
SELECT category, sum(qty * grams) AS net_grams FROM movements AS m INNER JOIN products AS p ON m.sku = p.sku GROUP BY category ORDER BY category
SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 4, log_comment = 'bench_grace_hash';

-- name: full_sorting_merge
SELECT category, sum(qty * grams) AS net_grams FROM movements AS m INNER JOIN products AS p ON m.sku = p.sku GROUP BY category ORDER BY category
SETTINGS join_algorithm = 'full_sorting_merge', log_comment = 'bench_full_sorting_merge';

-- name: partial_merge_timing_only
SELECT * FROM movements AS m INNER JOIN products AS p ON m.sku = p.sku
FORMAT Null
SETTINGS join_algorithm = 'partial_merge';

SYSTEM FLUSH LOGS;

-- name: what_the_log_says
SELECT
    type,
    count() AS runs,
    uniqExact(query_id) AS ids,
    min(read_rows) >= 60000 AS read_the_catalogue,
    min(read_bytes) > 0 AS read_something,
    max(memory_usage) < 1024 * 1024 * 1024 AS under_a_gibibyte,
    max(query_duration_ms) < 60000 AS under_a_minute
FROM system.query_log
WHERE type = 'QueryFinish'
  AND event_time > now() - INTERVAL 1 HOUR
  AND query LIKE '%net_grams%'
  AND query NOT LIKE '%query_log%'
GROUP BY type
FORMAT Vertical;

-- name: runs_in_the_log
SELECT log_comment, result_rows, endsWith(formatReadableSize(memory_usage), 'iB') AS has_unit
FROM system.query_log
WHERE type = 'QueryFinish' AND log_comment LIKE 'bench%'
ORDER BY log_comment;

-- name: right_side_payload
SELECT formatReadableQuantity(count()) AS rows, formatReadableSize(sum(length(label) + 8)) AS payload FROM products;

-- name: spilling_group_by
SELECT toStartOfWeek(moved_on, 1) AS week, count() AS lines, max(bays) AS most_bays
FROM
(
    SELECT m.sku, moved_on, uniqExact(bay) AS bays
    FROM movements AS m LEFT JOIN products AS p ON m.sku = p.sku
    GROUP BY m.sku, moved_on
)
GROUP BY week
ORDER BY week
SETTINGS max_bytes_before_external_group_by = 5000000;

-- name: explain_runtime_filter
EXPLAIN PLAN SELECT count() FROM movements AS m INNER JOIN products AS p ON m.sku = p.sku WHERE p.category = 'paint';

TRUNCATE TABLE products;

-- name: empty_right_side
SELECT count(), countIf(empty(p.label)), max(p.grams) FROM movements AS m LEFT JOIN products AS p ON m.sku = p.sku;
