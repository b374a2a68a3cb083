-- Integer keys and narrow rows.
-- measure: orders=8000000
-- measure: orders=1500000
SET param_orders = 100000;

CREATE TABLE customers (customer_id UInt64, segment UInt8, balance Int64, email String) ENGINE = MergeTree ORDER BY customer_id;
CREATE TABLE depots (depot_id UInt32, capacity UInt32) ENGINE = MergeTree ORDER BY depot_id;
CREATE TABLE orders (order_id UInt64, customer_id UInt64, depot_id UInt32, cents UInt32, placed DateTime) ENGINE = MergeTree ORDER BY order_id;
CREATE TABLE payments (order_id UInt64, paid UInt64) ENGINE = MergeTree ORDER BY order_id;

INSERT INTO customers SELECT number * 7919, intHash64(number) % 20, intHash64(number + 5) % 100000, concat('c', toString(number), '@mail.example') FROM numbers(intDiv({orders:UInt64}, 5));
INSERT INTO depots SELECT number * 1013, number % 97 FROM numbers(2000);
INSERT INTO orders SELECT number * 3, intHash64(number) % intDiv({orders:UInt64}, 5) * 7919, intHash64(number + 1) % 2000 * 1013, intHash64(number + 2) % 50000, toDateTime('2025-01-01 00:00:00') + intHash64(number + 3) % 30000000 FROM numbers({orders:UInt64});
INSERT INTO payments SELECT number * 6, intHash64(number) % 50000 FROM numbers(intDiv({orders:UInt64}, 2));
CREATE DICTIONARY balances (customer_id UInt64, balance Int64) PRIMARY KEY customer_id SOURCE(CLICKHOUSE(DB 'main' TABLE 'customers')) LAYOUT(HASHED()) LIFETIME(0);
SELECT dictGet('balances', 'balance', toUInt64(0));

-- name: scan__sum
SELECT sum(cents), max(customer_id), min(placed) FROM orders;
-- name: scan__filtered
SELECT sum(customer_id) FROM orders WHERE cents % 7 = 1 AND toHour(placed) < 12;
-- name: depot__hash
SELECT sum(o.cents * d.capacity) FROM orders AS o JOIN depots AS d ON o.depot_id = d.depot_id;
-- name: balance__hash
SELECT sum(o.cents + c.balance) FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id;
-- name: balance__swapped
SELECT sum(o.cents + c.balance) FROM customers AS c JOIN orders AS o ON o.customer_id = c.customer_id;
-- name: balance__parallel
SELECT sum(o.cents + c.balance) FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id SETTINGS join_algorithm = 'parallel_hash';
-- name: balance__grace
SELECT sum(o.cents + c.balance) FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 16;
-- name: balance__sorting
SELECT sum(o.cents + c.balance) FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id SETTINGS join_algorithm = 'full_sorting_merge';
-- name: balance__partial
SELECT sum(o.cents + c.balance) FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id SETTINGS join_algorithm = 'partial_merge';
-- name: balance__dict_get
SELECT sum(cents + dictGet('balances', 'balance', customer_id)) FROM orders;
-- name: balance__direct
SELECT sum(o.cents + c.balance) FROM orders AS o JOIN balances AS c ON o.customer_id = c.customer_id SETTINGS join_algorithm = 'direct';
-- name: paid__hash
SELECT sum(o.cents), sum(p.paid) FROM orders AS o LEFT JOIN payments AS p ON o.order_id = p.order_id;
-- name: paid__sorting
SELECT sum(o.cents), sum(p.paid) FROM orders AS o LEFT JOIN payments AS p ON o.order_id = p.order_id SETTINGS join_algorithm = 'full_sorting_merge';
-- name: paid__partial
SELECT sum(o.cents), sum(p.paid) FROM orders AS o LEFT JOIN payments AS p ON o.order_id = p.order_id SETTINGS join_algorithm = 'partial_merge';
-- name: paid__full
SELECT sum(o.cents), sum(p.paid) FROM orders AS o FULL JOIN payments AS p ON o.order_id = p.order_id;
-- name: buyers__in
SELECT count() FROM customers WHERE customer_id IN (SELECT customer_id FROM orders WHERE cents > 100);
-- name: buyers__semi
SELECT count() FROM customers AS c SEMI LEFT JOIN (SELECT customer_id FROM orders WHERE cents > 100) AS o ON o.customer_id = c.customer_id;
-- name: segment__join
SELECT sum(o.cents) FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id WHERE c.segment = 3;
-- name: segment__in
SELECT sum(cents) FROM orders WHERE customer_id IN (SELECT customer_id FROM customers WHERE segment = 3);
-- name: spend__by_customer
SELECT customer_id, sum(cents) AS s, count() FROM orders GROUP BY customer_id ORDER BY s DESC LIMIT 5;
-- name: spend__by_depot
SELECT depot_id, sum(cents) AS s, count() FROM orders GROUP BY depot_id ORDER BY s DESC LIMIT 5;
-- name: spend__by_order
SELECT order_id, sum(cents) AS s FROM orders GROUP BY order_id ORDER BY s DESC LIMIT 5;
-- name: spend__distinct_buyers
SELECT depot_id, uniqExact(customer_id) AS s FROM orders GROUP BY depot_id ORDER BY s DESC LIMIT 5;
-- name: spend__sorted
SELECT order_id, customer_id, cents FROM orders ORDER BY customer_id, cents FORMAT Null;
