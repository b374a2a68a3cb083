-- A materialized view that adds its customer's city to each new order.
SET param_customers = 12; -- slider: Customers, 1..1000000
SET param_seed = 1;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows fill a figure.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE customers (id UInt64, city String) ENGINE = ReplacingMergeTree ORDER BY id;
INSERT INTO customers
SELECT 11 + number * 7, ['Oslo', 'Lima', 'Pune', 'Kyiv', 'Nice'][intHash64(number + {seed:UInt64}) % 5 + 1]
FROM numbers({customers:UInt64});

CREATE TABLE orders (id UInt64, customer_id UInt64) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders_with_city (id UInt64, city String) ENGINE = MergeTree ORDER BY id;

CREATE MATERIALIZED VIEW add_city TO orders_with_city AS
SELECT o.id AS id, c.city AS city
FROM orders AS o
LEFT JOIN customers AS c FINAL ON c.id = o.customer_id;

-- Stands for one inserted block, so that a view's query can be tried as a plain SELECT.
CREATE TABLE new_orders (id UInt64, customer_id UInt64) ENGINE = MergeTree ORDER BY id;
INSERT INTO new_orders
SELECT 101 + number, 11 + intHash64(number * 3 + {seed:UInt64}) % {customers:UInt64} * 7 FROM numbers(3);
