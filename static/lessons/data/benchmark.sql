-- Customers with an address, and their orders.
SET param_customers = 20000; -- slider: Customers, 1000..1000000
SET param_seed = 1;

CREATE TABLE customers (id UInt64, city String, address String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders (id UInt64, customer_id UInt64, amount UInt32) ENGINE = MergeTree ORDER BY id;

INSERT INTO customers
SELECT 11 + number * 7,
       ['Oslo', 'Lima', 'Pune', 'Kyiv', 'Nice'][intHash64(number + {seed:UInt64}) % 5 + 1],
       concat(toString(number), repeat(' Long Street', 25))
FROM numbers({customers:UInt64});

INSERT INTO orders
SELECT 101 + number, 11 + intHash64(number * 3 + {seed:UInt64}) % {customers:UInt64} * 7, 5 + intHash64(number * 7) % 95
FROM numbers({customers:UInt64} * 3);

-- name: hash
SELECT c.city, sum(o.amount) FROM orders AS o JOIN customers AS c ON c.id = o.customer_id GROUP BY c.city
SETTINGS join_algorithm = 'hash';

-- name: grace_hash
SELECT c.city, sum(o.amount) FROM orders AS o JOIN customers AS c ON c.id = o.customer_id GROUP BY c.city
SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 8;
