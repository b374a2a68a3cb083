-- A hundred days of orders, stored by day. Each customer's orders are spread over all of them.
SET param_orders = 200000; -- slider: Orders, 10000..5000000
SET param_seed = 1;

CREATE TABLE stores (id UInt16, town String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders (day Date, customer_id UInt64, receipt UInt64, store_id UInt16, amount UInt32)
ENGINE = MergeTree ORDER BY day;

-- The same customers twice: with types that fit, and with the widest that come to mind.
CREATE TABLE customers (id UInt64, age UInt8, plan LowCardinality(String), country LowCardinality(String))
ENGINE = MergeTree ORDER BY id;
CREATE TABLE wide_customers (id UInt64, age Nullable(UInt64), plan Nullable(String), country Nullable(String))
ENGINE = MergeTree ORDER BY id;

INSERT INTO stores SELECT number, ['Oslo', 'Lima', 'Pune', 'Kyiv', 'Nice'][number + 1] FROM numbers(5);

INSERT INTO orders
SELECT toDate('2026-01-01') + intDiv(number * 100, {orders:UInt64}) AS day,
       11 + intHash64(number * 3 + {seed:UInt64}) % intDiv({orders:UInt64}, 7) * 11 AS customer_id,
       intHash64(number) % 9000000000 + 1000000000 AS receipt,
       intHash64(number * 5 + {seed:UInt64}) % 5 AS store_id,
       5 + intHash64(number * 7 + {seed:UInt64}) % 95 AS amount
FROM numbers({orders:UInt64});

INSERT INTO customers
SELECT 11 + number * 11, 18 + number % 60,
       ['free trial, first month', 'standard, paid monthly', 'standard, paid yearly'][number % 3 + 1],
       ['United Kingdom', 'United States of America', 'New Zealand', 'South Africa'][number % 4 + 1]
FROM numbers(intDiv({orders:UInt64}, 7));
INSERT INTO wide_customers SELECT * FROM customers;

-- name: narrow_types
SELECT c.country, c.plan, avg(c.age)
FROM orders AS o
JOIN customers AS c ON c.id = o.customer_id
GROUP BY c.country, c.plan;

-- name: wide_types
SELECT c.country, c.plan, avg(c.age)
FROM orders AS o
JOIN wide_customers AS c ON c.id = o.customer_id
GROUP BY c.country, c.plan;
