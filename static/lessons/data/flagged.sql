-- A shop's customers, of whom three are flagged for fraud, and their orders, each with a long delivery note.
SET param_customers = 20000; -- slider: Customers, 4..100000
SET param_seed = 1;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows collide and make the table grow.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE customers (id UInt64, name String, flagged Bool) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders (id UInt64, customer_id UInt64, amount UInt32, voucher Bool, note String)
ENGINE = MergeTree ORDER BY id;

INSERT INTO customers
SELECT 11 + number * 7 AS id,
       concat(['Ada', 'Bo', 'Cy', 'Dev', 'Eli', 'Fay', 'Gus'][number % 7 + 1], toString(number)) AS name,
       number = intDiv({customers:UInt64}, 6) OR number = intDiv({customers:UInt64}, 2)
         OR number = intDiv({customers:UInt64} * 5, 6) AS flagged
FROM numbers({customers:UInt64});

-- Orders are stored by time, and a customer's come within a short while of each other.
INSERT INTO orders
SELECT 101 + number AS id,
       11 + (intDiv(number, 10) + intHash64(number * 3 + {seed:UInt64}) % 50) % {customers:UInt64} * 7 AS customer_id,
       5 + intHash64(number * 7 + {seed:UInt64}) % 95 AS amount,
       intHash64(number * 11 + {seed:UInt64}) % 5 < 2 AND customer_id % 3 != 0 AS voucher,
       concat('Leave it with the neighbour at number ', toString(1 + intHash64(number * 5 + {seed:UInt64}) % 99),
              ' if nobody answers the door. Please ring twice, and mind the dog.') AS note
FROM numbers({customers:UInt64} * 10);

-- name: all_notes
SELECT id, note FROM orders;

-- name: semi_with_where
SELECT c.id, c.name FROM customers AS c SEMI LEFT JOIN orders AS o ON o.customer_id = c.id WHERE o.voucher;
