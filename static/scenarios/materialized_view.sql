-- A materialized view runs its join on every insert, and builds the right side anew each time.
SET param_customers = 24; -- slider: Customers, 1..1000000
SET param_orders = 4; -- slider: Orders in one insert, 1..100000

-- While the tables are small, the playground shrinks ClickHouse's fixed sizes so that a few rows can pass a memory limit.
-- It also keeps 26.12 from two ways out that 24.8 lacks: spilling, and swapping the sides to build the inserted block.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0
-- teaching: max_bytes_ratio_before_external_join = 0

CREATE TABLE customers (id UInt64, town String, version UInt8) ENGINE = ReplacingMergeTree(version) ORDER BY id;
SYSTEM STOP MERGES customers;
INSERT INTO customers
SELECT number + 1, ['Ash', 'Elm', 'Fir', 'Oak', 'Yew'][number % 5 + 1], 1 FROM numbers({customers:UInt64});

-- Every fourth customer moves. Until the two parts merge, the table has both versions.
INSERT INTO customers SELECT number * 4 + 1, 'Bay', 2 FROM numbers(intDiv({customers:UInt64} + 3, 4));

CREATE VIEW new_orders AS
SELECT number + 1 AS id, 1 + intHash64(number) % {customers:UInt64} AS customer_id FROM numbers({orders:UInt64});

CREATE TABLE orders (id UInt64, customer_id UInt64) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders_by_town (id UInt64, town String) ENGINE = MergeTree ORDER BY town;
CREATE MATERIALIZED VIEW add_town TO orders_by_town AS
SELECT o.id AS id, c.town AS town FROM orders AS o LEFT JOIN customers AS c FINAL ON c.id = o.customer_id;

-- The same with a dictionary, which is built once and is no part of an insert's memory.
CREATE TABLE current_towns ENGINE = MergeTree ORDER BY id AS SELECT id, town FROM customers FINAL;
CREATE DICTIONARY towns (id UInt64, town String)
PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'current_towns')) LAYOUT(HASHED()) LIFETIME(0);
CREATE TABLE orders_v2 AS orders;
CREATE MATERIALIZED VIEW look_up_town TO orders_by_town AS
SELECT id, dictGet('towns', 'town', customer_id) AS town FROM orders_v2;

-- name: insert_that_works
INSERT INTO orders
SELECT * FROM new_orders;

-- name: insert_that_fails_in_the_view
INSERT INTO orders
SELECT * FROM new_orders
SETTINGS max_memory_usage = 1500;

-- name: insert_with_a_dictionary
INSERT INTO orders_v2
SELECT * FROM new_orders
SETTINGS max_memory_usage = 1500;

-- name: join_without_final
SELECT o.id, c.town, c.version
FROM new_orders AS o
INNER JOIN customers AS c
  ON c.id = o.customer_id;

-- name: join_with_final
SELECT o.id, c.town, c.version
FROM new_orders AS o
INNER JOIN customers AS c FINAL
  ON c.id = o.customer_id;
