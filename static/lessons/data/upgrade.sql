-- Sales, and the two smaller tables that they refer to. Some products have never been sold.
SET param_sales = 200000; -- slider: Sales, 10000..10000000
SET param_seed = 1;

CREATE TABLE stores (id UInt64, town String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE products (id UInt64, old_id UInt64, aisle String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE sales (id UInt64, store_id UInt64, product_id UInt64, amount UInt32, note String) ENGINE = MergeTree ORDER BY id;

INSERT INTO stores SELECT 3 + number * 5, ['Oslo', 'Lima', 'Pune', 'Kyiv', 'Nice'][number % 5 + 1] FROM numbers(20);

INSERT INTO products
SELECT 11 + number * 70, 12 + number * 70, ['fruit', 'bread', 'dairy', 'tools'][intHash64(number + {seed:UInt64}) % 4 + 1]
FROM numbers(intDiv({sales:UInt64}, 50));

INSERT INTO sales
SELECT number,
       3 + intHash64(number * 2 + {seed:UInt64}) % 20 * 5,
       11 + intHash64(number * 3 + {seed:UInt64}) % intDiv({sales:UInt64}, 55) * 70,
       5 + intHash64(number * 7 + {seed:UInt64}) % 95,
       if(number % 50 = 0, 'a test', 'paid')
FROM numbers({sales:UInt64});
