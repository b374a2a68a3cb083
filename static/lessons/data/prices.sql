-- Items whose prices change every ten days, and orders for them. The last item was never given a price.
SET param_items = 3; -- slider: Items with a price, 1..10000
SET param_changes = 3; -- slider: Prices of each item, 1..100
SET param_orders = 8; -- slider: Orders, 1..1000000
SET param_seed = 0;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows fill a figure.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE prices (item UInt64, since Date, price UInt32) ENGINE = MergeTree ORDER BY (item, since);
CREATE TABLE orders (id UInt64, item UInt64, day Date) ENGINE = MergeTree ORDER BY id;

INSERT INTO prices
SELECT 1 + intDiv(number, {changes:UInt64}) AS item,
       toDate('2026-03-01') + number % {changes:UInt64} * 10 AS since,
       item * 10 + number % {changes:UInt64} * (2 + {seed:UInt64}) AS price
FROM numbers({items:UInt64} * {changes:UInt64});

INSERT INTO orders
SELECT 101 + number AS id,
       1 + number % ({items:UInt64} + 1) AS item,
       toDate('2026-03-02') + intDiv(number * {changes:UInt64} * 10, {orders:UInt64}) AS day
FROM numbers({orders:UInt64});

-- name: first_price
SELECT price FROM prices WHERE item = 1 ORDER BY since LIMIT 1;

-- name: last_price
SELECT price FROM prices WHERE item = 1 ORDER BY since DESC LIMIT 1;

-- name: price_on_the_day
SELECT argMax(p.price, p.since) FROM orders AS o JOIN prices AS p ON p.item = o.item WHERE o.id = 105 AND p.since <= o.day;

-- name: priced_orders
SELECT id FROM orders WHERE item IN (SELECT item FROM prices);

-- name: any_inner
SELECT o.item FROM orders AS o ANY JOIN prices AS p ON p.item = o.item;

-- name: null_by_anti
SELECT o.item FROM (SELECT nullIf(item, 1) AS item FROM orders WHERE id = 101) AS o ANTI LEFT JOIN prices AS p ON p.item = o.item;

-- name: null_by_not_in
SELECT item FROM (SELECT nullIf(item, 1) AS item FROM orders WHERE id = 101) WHERE item NOT IN (SELECT item FROM prices);
