-- A shop's customers, and their orders. Every order has a customer.
SET param_customers = 6; -- slider: Customers, 1..1000000
SET param_orders_each = 2; -- slider: Orders per customer, 1..20
SET param_seed = 1;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows collide and make the table grow.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE customers (id UInt64, name String, city String) ENGINE = MergeTree ORDER BY name;
CREATE TABLE orders (id UInt64, customer_id UInt64, item String, amount UInt32) ENGINE = MergeTree ORDER BY id;

-- The ids have gaps, as real ones do. With none, 26.12 would index an array by them and need no hashing.
INSERT INTO customers
SELECT 11 + number * 7 AS id,
       concat(['Ada', 'Bo', 'Cy', 'Dev', 'Eli', 'Fay', 'Gus', 'Hal', 'Ida', 'Jo', 'Kit', 'Lu'][number % 12 + 1],
              if(number < 12, '', toString(intDiv(number, 12) + 1))) AS name,
       ['Oslo', 'Lima', 'Pune', 'Kyiv', 'Nice'][intHash64(number + {seed:UInt64}) % 5 + 1] AS city
FROM numbers({customers:UInt64});

INSERT INTO orders
SELECT 101 + number AS id,
       11 + intHash64(number * 3 + {seed:UInt64}) % {customers:UInt64} * 7 AS customer_id,
       ['kettle', 'lamp', 'scarf', 'teapot', 'radio', 'basket', 'clock'][intHash64(number * 5 + {seed:UInt64}) % 7 + 1] AS item,
       5 + intHash64(number * 7 + {seed:UInt64}) % 95 AS amount
FROM numbers({customers:UInt64} * {orders_each:UInt64});
