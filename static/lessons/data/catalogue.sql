-- A shop's sales, and a catalogue that is updated by inserting a newer version of a row.
SET param_products = 50000; -- slider: Products, 4..1000000
SET param_seed = 1;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows collide and make the table grow.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE products (id UInt64, name String, price UInt32, version UInt32)
ENGINE = ReplacingMergeTree(version) ORDER BY id;
CREATE TABLE stores (id UInt64, city String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE sales (id UInt64, product_id UInt64, store_id UInt64, units UInt8) ENGINE = MergeTree ORDER BY id;

-- A server merges parts when it sees fit. This holds the moment before it does.
SYSTEM STOP MERGES products;

INSERT INTO products
SELECT 11 + number * 7 AS id,
       concat(['kettle', 'lamp', 'scarf', 'teapot'][number % 4 + 1], if(number < 4, '', toString(intDiv(number, 4) + 1))) AS name,
       10 + number % 9 * 10 AS price, 1 AS version
FROM numbers({products:UInt64});

-- Every second product gets a new price.
INSERT INTO products SELECT id, name, price + 5, 2 FROM products WHERE id % 2 = 0;

-- Store 6 has closed and is no longer listed, but its sales remain.
INSERT INTO stores VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Pune'), (4, 'Kyiv'), (5, 'Nice');

INSERT INTO sales
SELECT 101 + number AS id,
       11 + (number * 7919 + {seed:UInt64}) % {products:UInt64} * 7 AS product_id,
       1 + intHash64(number * 3 + {seed:UInt64}) % 6 AS store_id,
       1 + intHash64(number * 5 + {seed:UInt64}) % 4 AS units
FROM numbers({products:UInt64} * 2);

-- name: stored_products
SELECT id, name, version FROM products;

-- name: prices_as_stored
SELECT sum(price) FROM products;

-- name: prices_with_final
SELECT sum(price) FROM products FINAL;
