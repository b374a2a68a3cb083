-- A shop so small that its sums can be checked by eye. Every third customer has no order, and an order can ship in several parcels.
SET param_customers = 6; -- slider: Customers, 3..100000
SET param_seed = 0;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows fill a figure.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE customers (id UInt64, name String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders (id UInt64, customer_id UInt64, amount UInt32) ENGINE = MergeTree ORDER BY id;
CREATE TABLE parcels (order_id UInt64, kilos UInt32) ENGINE = MergeTree ORDER BY order_id;

INSERT INTO customers
SELECT number + 1,
       concat(['Ada', 'Bo', 'Cy', 'Dev', 'Eli', 'Fay'][number % 6 + 1], if(number < 6, '', toString(intDiv(number, 6) + 1)))
FROM numbers({customers:UInt64});

INSERT INTO orders
SELECT 11 + number AS id,
       intDiv(number, 3) * 3 + [1, 1, 2][number % 3 + 1] AS customer_id,
       [20, 20, 50, 30, 10, 70, 40][(number + {seed:UInt64}) % 7 + 1] AS amount
FROM numbers(intDiv({customers:UInt64}, 3) * 3);

INSERT INTO parcels
SELECT id, 1 + (id + piece + {seed:UInt64}) % 4
FROM orders
ARRAY JOIN range([1, 2, 1, 1, 1, 3][(id - 11) % 6 + 1]) AS piece;

-- name: revenue
SELECT sum(amount) FROM orders;

-- name: revenue_of_distinct_amounts
SELECT sum(DISTINCT o.amount) FROM orders AS o JOIN parcels AS p ON p.order_id = o.id;

-- name: counted_orders
SELECT count(o.id) FROM customers AS c LEFT JOIN orders AS o ON o.customer_id = c.id WHERE c.name = 'Cy';
