-- Two tables that are both large: a shop's orders, and as many payments. A gift card is a payment with order_id 0.
SET param_orders = 12; -- slider: Orders, 4..200000
SET param_gifts = 0; -- slider: Gift cards (% of payments), 0..100
SET param_seed = 1;
SET param_first_id = 11;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows collide and make the table grow.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0
-- teaching: partial_merge_join_rows_in_right_blocks = 4

CREATE TABLE orders (id UInt64, item String) ENGINE = MergeTree ORDER BY item;
CREATE TABLE payments (id UInt64, order_id UInt64, amount UInt32) ENGINE = MergeTree ORDER BY id;

-- The same rows, stored in the order of the join's key.
CREATE TABLE orders_by_id (id UInt64, item String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE payments_by_order (id UInt64, order_id UInt64, amount UInt32) ENGINE = MergeTree ORDER BY order_id;

INSERT INTO orders
SELECT {first_id:UInt64} + number * 5 AS id,
       ['kettle', 'lamp', 'scarf', 'teapot', 'radio', 'basket', 'clock'][intHash64(number * 5 + {seed:UInt64}) % 7 + 1] AS item
FROM numbers({orders:UInt64});

-- Multiplying by a prime shuffles the orders, and leaves none out.
INSERT INTO payments
SELECT 101 + number AS id,
       if(intHash64(number * 11 + {seed:UInt64}) % 100 < {gifts:UInt64}, 0,
          {first_id:UInt64} + (number * 15485863 + 3) % {orders:UInt64} * 5) AS order_id,
       5 + intHash64(number * 7 + {seed:UInt64}) % 95 AS amount
FROM numbers({orders:UInt64});

INSERT INTO orders_by_id SELECT * FROM orders;
INSERT INTO payments_by_order SELECT * FROM payments;

-- name: hash
SELECT o.item, sum(p.amount) FROM payments AS p JOIN orders AS o ON o.id = p.order_id GROUP BY o.item
SETTINGS join_algorithm = 'hash';

-- name: pairs
SELECT o.item, p.amount FROM payments AS p JOIN orders AS o ON o.id = p.order_id;

-- name: paid
SELECT o.item, sum(p.amount) FROM payments AS p JOIN orders AS o ON o.id = p.order_id GROUP BY o.item;

-- name: order_columns
SELECT id, item FROM orders;

-- name: partial_in_order
SELECT o.item, sum(p.amount) FROM payments_by_order AS p JOIN orders AS o ON o.id = p.order_id GROUP BY o.item
SETTINGS join_algorithm = 'partial_merge';

-- name: parallel_hash
SELECT o.item, sum(p.amount) FROM payments AS p JOIN orders AS o ON o.id = p.order_id GROUP BY o.item
SETTINGS join_algorithm = 'parallel_hash';

-- name: grace_hash
SELECT o.item, sum(p.amount) FROM payments AS p JOIN orders AS o ON o.id = p.order_id GROUP BY o.item
SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 16;

-- name: full_sorting_merge
SELECT o.item, sum(p.amount) FROM payments AS p JOIN orders AS o ON o.id = p.order_id GROUP BY o.item
SETTINGS join_algorithm = 'full_sorting_merge';

-- name: full_sorting_merge_in_order
SELECT o.item, sum(p.amount) FROM payments_by_order AS p JOIN orders_by_id AS o ON o.id = p.order_id GROUP BY o.item
SETTINGS join_algorithm = 'full_sorting_merge';

-- name: partial_merge
SELECT o.item, sum(p.amount) FROM payments AS p JOIN orders AS o ON o.id = p.order_id GROUP BY o.item
SETTINGS join_algorithm = 'partial_merge';
