-- The rules that make a query faster. Before each query, `finds` lists the rules that must fire with a proven rewrite,
-- `reports` those that must fire without one, and `spares` those that must not fire. A version after the word limits it.
-- production: orders = 200000000, customers = 20000000, products = 1000000, regions = 50
SET param_orders = 60000;
SET param_customers = 6000;
SET param_products = 300;
SET param_regions = 50;

CREATE TABLE regions (id UInt32, name String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE products (id UInt32, name String, aisle UInt16, note Nullable(String)) ENGINE = MergeTree ORDER BY id;
CREATE TABLE customers (customer_id UInt64, region_id UInt32, tier UInt8, name String, bio String) ENGINE = MergeTree ORDER BY customer_id;
CREATE TABLE accounts (customer_id UInt64, balance Int64, version UInt32) ENGINE = ReplacingMergeTree(version) ORDER BY customer_id;
CREATE TABLE orders (id UInt64, customer_id UInt64, product_id UInt32, region_id UInt32, referrer Nullable(UInt64), day Date, cents UInt32, name String)
ENGINE = MergeTree ORDER BY id;

INSERT INTO regions SELECT number + 1, concat('region number ', toString(number)) FROM numbers({regions:UInt64});
INSERT INTO products SELECT number + 1, concat('product number ', toString(number)), number % 20, if(number % 3 = 0, NULL, 'new') FROM numbers({products:UInt64});
INSERT INTO customers
SELECT (number + 1) * 7, number % {regions:UInt64} + 1, intHash64(number) % 100, concat('customer-', toString(number)), repeat(hex(intHash64(number)), 10 + number % 10)
FROM numbers({customers:UInt64});
INSERT INTO accounts SELECT (number + 1) * 7, number % 1000, 1 FROM numbers({customers:UInt64});
INSERT INTO accounts SELECT (number + 1) * 70, 5, 2 FROM numbers(intDiv({customers:UInt64}, 10));
-- Every order has a customer and a region. One in ten has no product, and most customers have no referrals.
INSERT INTO orders
SELECT number, (intHash64(number) % {customers:UInt64} + 1) * 7, if(number % 10 = 0, 0, intHash64(number + 1) % {products:UInt64} + 1),
       intHash64(number + 2) % {regions:UInt64} + 1, if(number % 20 = 0, (intHash64(number + 3) % {customers:UInt64} + 1) * 7, NULL),
       toDate('2026-01-01') + number % 360, 100 + number % 900, concat('order-', hex(intHash64(number)))
FROM numbers({orders:UInt64});

-- finds: big-right-side
SELECT c.name, o.name, tier, cents FROM customers AS c JOIN orders AS o ON o.customer_id = c.customer_id WHERE c.tier % 10 = 3;

-- finds: big-right-side
SELECT * FROM customers JOIN orders USING (customer_id) WHERE tier % 10 = 3;

-- finds 24.8: big-right-side
-- spares 26.12: big-right-side
SELECT name, count(), max(o.name) FROM regions AS r LEFT JOIN orders AS o ON o.region_id = r.id GROUP BY name;

-- finds 24.8: big-right-side
SELECT r.name, p.name, o.name, c.tier
FROM regions AS r
JOIN customers AS c ON c.region_id = r.id
JOIN orders AS o USING (customer_id)
LEFT JOIN products AS p ON p.id = o.product_id;

-- finds 24.8: big-right-side
SELECT r.name, c.tier, o.name FROM regions r, customers c, orders o WHERE c.region_id = r.id AND o.customer_id = c.customer_id AND (c.tier < 50 OR r.id = 1);

-- spares: big-right-side, join-as-filter, dead-join, aggregate-first, wide-build-side
SELECT c.name, o.name FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id;

-- finds: big-right-side, join-as-filter, filter-before-join
SELECT o.name FROM customers AS c GLOBAL INNER JOIN orders AS o ON o.customer_id = c.customer_id WHERE c.tier % 50 = 3;

-- Which order an ANY join picks depends on the side.
-- spares: big-right-side
SELECT c.name, o.name FROM customers AS c LEFT ANY JOIN orders AS o ON o.customer_id = c.customer_id;

-- Other rows may come first.
-- reports: big-right-side
SELECT c.name, o.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.customer_id WHERE c.tier % 10 = 3 LIMIT 10;

-- finds: big-right-side
SELECT c.name, o.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.customer_id WHERE c.tier % 10 = 3 ORDER BY o.name LIMIT 10;

-- Other names may come first in each array.
-- reports: filter-before-join
SELECT c.name, groupArray(o.name) FROM customers AS c JOIN orders AS o USING (customer_id) WHERE c.tier % 50 = 3 GROUP BY c.name;

-- finds: big-right-side
SELECT c.name, arraySort(groupArray(o.name)), any(c.tier) FROM customers AS c JOIN orders AS o USING (customer_id) WHERE c.tier % 50 = 3 GROUP BY c.name;

-- Two empty results prove nothing.
-- reports: big-right-side
SELECT max(o.name), max(c.name) FROM customers AS c JOIN orders AS o ON o.customer_id = c.customer_id WHERE c.tier % 200 = 150;

-- spares: big-right-side, filter-before-join
SELECT c.name, o.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.customer_id WHERE c.tier % 10 = 3 AND rand() % 2 = 0;

-- finds: filter-before-join, join-as-filter
SELECT o.name FROM orders AS o LEFT SEMI JOIN customers AS c ON o.customer_id = c.customer_id WHERE c.bio LIKE 'AB%';

-- finds 24.8: filter-before-join
-- spares 26.12: filter-before-join
SELECT o.id, c.bio FROM orders AS o LEFT JOIN customers AS c ON o.customer_id = c.customer_id AND c.tier = 3;

-- finds: filter-before-join
WITH 3 AS wanted
SELECT c.name, o.name FROM customers AS c LEFT JOIN orders AS o ON o.customer_id = c.customer_id WHERE c.tier % 50 = wanted;

-- 24.8 would mistake a CTE that is given the name of the table within it.
-- finds: filter-before-join
SELECT customers.name, orders.name FROM customers JOIN orders USING (customer_id) WHERE customers.tier % 50 = 3;

-- The planner moves this filter itself.
-- spares: filter-before-join
SELECT o.id, c.name FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id WHERE c.tier < 80;

-- The filler passes this one, so it must stay above the join.
-- spares: filter-before-join, join-as-filter
SELECT o.id FROM orders AS o LEFT JOIN customers AS c ON o.referrer = c.customer_id WHERE c.tier < 3;

-- finds: join-as-filter
SELECT o.name, c.customer_id -- the key alone is read
FROM customers AS c
JOIN orders AS o ON o.customer_id = c.customer_id AND o.cents > 200
WHERE c.tier % 50 = 3
  AND o.day < '2026-12-01';

-- finds 24.8: join-as-filter
SELECT DISTINCT c.tier FROM customers AS c JOIN orders AS o USING (customer_id) WHERE o.name LIKE 'order-A%';

-- finds: join-as-filter
SELECT c.name FROM customers AS c LEFT JOIN orders AS o ON o.customer_id = c.customer_id AND o.cents < 200 WHERE o.id IS NULL SETTINGS join_use_nulls = 1;

-- A customer with two such orders comes twice.
-- spares: join-as-filter, dead-join
-- reports: fan-out
SELECT c.name FROM customers AS c JOIN orders AS o USING (customer_id) WHERE o.cents > 500;

-- finds: dead-join
SELECT o.day, sum(o.cents) FROM orders AS o LEFT JOIN accounts AS a FINAL ON a.customer_id = o.customer_id GROUP BY o.day;

-- finds: dead-join
SELECT day, count() FROM orders JOIN customers USING (customer_id) GROUP BY day;

-- finds: dead-join
WITH daily AS (SELECT o.day AS day, o.name FROM orders AS o LEFT JOIN products AS p ON p.id = o.product_id)
SELECT day, max(name) FROM daily GROUP BY day;

-- finds 24.8: dead-join
-- spares 26.12: dead-join
SELECT o.* FROM orders AS o LEFT ANY JOIN customers AS c ON c.customer_id = o.customer_id;

-- finds: dead-join
SELECT o.day, count() FROM customers AS c RIGHT JOIN orders AS o ON c.customer_id = o.customer_id GROUP BY o.day;

-- It drops the orders without a product.
-- spares: dead-join
SELECT o.day, count() FROM orders AS o JOIN products AS p ON p.id = o.product_id GROUP BY o.day;

-- NULL keys match nothing.
-- spares: dead-join
SELECT o.day, count() FROM orders AS o JOIN customers AS c ON c.customer_id = o.referrer GROUP BY o.day;

-- Without FINAL it repeats rows.
-- spares: dead-join
-- reports: fan-out
SELECT o.day, sum(o.cents) FROM orders AS o LEFT JOIN accounts AS a ON a.customer_id = o.customer_id GROUP BY o.day;

-- The next join reads it.
-- spares: dead-join
SELECT o.id, r.name FROM orders AS o LEFT JOIN customers AS c ON c.customer_id = o.customer_id LEFT JOIN regions AS r ON r.id = c.region_id;

-- finds: wide-build-side
SELECT o.id, length(c.bio) FROM orders AS o LEFT JOIN customers AS c ON c.customer_id = o.customer_id;

-- finds 24.8: wide-build-side
-- spares 26.12: wide-build-side
SELECT o.id, c.tier FROM orders AS o JOIN customers AS c ON c.customer_id = o.customer_id WHERE c.bio NOT LIKE 'A%';

-- spares: wide-build-side
SELECT o.id, length(c.bio), c.bio FROM orders AS o JOIN customers AS c ON c.customer_id = o.customer_id;

-- The planner drops the columns that nothing reads.
-- spares: wide-build-side
SELECT o.id, c.tier FROM orders AS o JOIN (SELECT * FROM customers) AS c ON c.customer_id = o.customer_id;

-- An unmatched row would get 0 in place of 1.
-- spares: wide-build-side
SELECT o.id, empty(c.bio) FROM orders AS o LEFT JOIN customers AS c ON c.customer_id = o.referrer;

-- finds: aggregate-first
SELECT r.name, toStartOfMonth(o.day) AS month, count(), avg(o.cents) AS mean, countIf(cents > 500), max(o.cents)
FROM orders AS o JOIN regions AS r ON r.id = o.region_id
WHERE o.cents > 110
GROUP BY r.name, month HAVING count() > 10 ORDER BY mean DESC, 1, 2 LIMIT 20;

-- finds: aggregate-first
SELECT c.name, sum(o.cents) AS cents FROM customers AS c LEFT JOIN orders AS o USING (customer_id) GROUP BY ALL;

-- Each order is a group of its own.
-- spares: aggregate-first
SELECT o.id, r.name, sum(o.cents) FROM orders AS o JOIN regions AS r ON r.id = o.region_id GROUP BY o.id, r.name;

-- The sum needs both tables.
-- spares: aggregate-first
SELECT p.name, sum(o.cents * p.aisle) FROM orders AS o JOIN products AS p ON p.id = o.product_id GROUP BY p.name;

-- finds: use-dictionary
SELECT o.id, p.name, aisle FROM orders AS o LEFT JOIN products AS p ON p.id = o.product_id;

-- finds: use-dictionary
SELECT o.id, p.id, upper(p.name) AS shouted FROM orders AS o JOIN products AS p ON p.id = o.product_id;

-- Too large to keep in memory for good.
-- spares: use-dictionary
SELECT o.id, c.name FROM orders AS o LEFT JOIN customers AS c ON c.customer_id = o.customer_id;

-- A dictionary holds one row for each key.
-- spares: use-dictionary
SELECT o.id, p.name FROM orders AS o JOIN products AS p ON p.aisle = o.region_id WHERE o.cents = 100;

-- dictGet gives no NULL for a missing key.
-- spares: use-dictionary
SELECT o.id, p.name FROM orders AS o LEFT JOIN products AS p ON p.id = o.product_id SETTINGS join_use_nulls = 1;
