-- A shop's tables on a bad day.
SET param_orders = 150000; -- slider: Orders, 10000..5000000
SET param_seed = 1;

CREATE TABLE customers (id UInt64, name String, tags Array(String)) ENGINE = MergeTree ORDER BY id;
CREATE TABLE orders (ref String, customer_id UInt64, store UInt8, product_id UInt32, amount UInt32, note String)
ENGINE = MergeTree ORDER BY (customer_id, ref);
CREATE TABLE promotions (product_id UInt32, campaign String) ENGINE = MergeTree ORDER BY product_id;
CREATE TABLE addresses (customer_id UInt64, city String, version UInt8) ENGINE = ReplacingMergeTree(version) ORDER BY customer_id;
SYSTEM STOP MERGES addresses;

INSERT INTO customers
SELECT 11 + number * 17, concat('Customer ', toString(number)), if(number = 100 + {seed:UInt64} OR number = 900, ['disputed'], ['ok'])
FROM numbers(intDiv({orders:UInt64}, 10));

INSERT INTO orders
SELECT concat('R-', toString(number)),
       11 + intHash64(number * 3 + {seed:UInt64}) % intDiv({orders:UInt64}, 10) * 17,
       1 + number % 4,
       intHash64(number * 5 + {seed:UInt64}) % 100,
       5 + intHash64(number * 7 + {seed:UInt64}) % 95,
       repeat('Please leave it with the neighbours. ', 2 + number % 3)
FROM numbers({orders:UInt64});

-- Most products are in two campaigns.
INSERT INTO promotions SELECT intDiv(number, 2), ['spring', 'members'][number % 2 + 1] FROM numbers(180);

-- One customer in ten has no address, and one in five has moved. Until the parts merge, the table has both versions.
INSERT INTO addresses
SELECT 11 + number * 17, ['Oslo', 'Lima', 'Pune'][number % 3 + 1], 1 FROM numbers(intDiv({orders:UInt64}, 10)) WHERE number % 10 != 1;
INSERT INTO addresses SELECT 11 + number * 17, 'Nice', 2 FROM numbers(intDiv({orders:UInt64}, 10)) WHERE number % 5 = 0;

-- name: takings
SELECT sum(amount), count() FROM orders;

-- name: reported_takings
SELECT sum(o.amount) FROM orders AS o JOIN addresses AS a ON a.customer_id = o.customer_id;

-- name: orders_with_no_address
SELECT count() FROM orders WHERE customer_id NOT IN (SELECT customer_id FROM addresses);

-- name: repeated_addresses
SELECT count() - uniqExact(customer_id) FROM addresses;
