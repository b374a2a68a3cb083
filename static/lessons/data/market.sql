-- A market's products, its loyalty cards, and its sales. Some buyers have no card.
SET param_products = 6; -- slider: Products, 1..1000000
SET param_sales_each = 2; -- slider: Sales per product, 1..20
SET param_seed = 1;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows fill a figure.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 256
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, joinscope_sub_tables = 4
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE products (id UInt64, aisle String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE cards (id UInt64, tier String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE sales (id UInt64, product_id UInt64, card_id UInt64, amount UInt32) ENGINE = MergeTree ORDER BY id;

INSERT INTO products
SELECT 11 + number * 7, ['fruit', 'bread', 'dairy', 'tools'][intHash64(number + {seed:UInt64}) % 4 + 1]
FROM numbers({products:UInt64});

INSERT INTO cards
SELECT 20 + number * 9, ['gold', 'silver', 'bronze'][intHash64(number * 2 + {seed:UInt64}) % 3 + 1]
FROM numbers({products:UInt64});

INSERT INTO sales
SELECT 101 + number AS id,
       11 + intHash64(number * 3 + {seed:UInt64}) % {products:UInt64} * 7 AS product_id,
       if(number % 4 = 0, 0, 20 + intHash64(number * 5 + {seed:UInt64}) % {products:UInt64} * 9) AS card_id,
       5 + intHash64(number * 7 + {seed:UInt64}) % 95 AS amount
FROM numbers({products:UInt64} * {sales_each:UInt64});

CREATE DICTIONARY product_dict (id UInt64, aisle String DEFAULT 'unknown')
PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'products')) LAYOUT(HASHED()) LIFETIME(300);

-- name: full_join
SELECT p.aisle, sum(s.amount)
FROM sales AS s
FULL JOIN product_dict AS p ON p.id = s.product_id
GROUP BY p.aisle;
