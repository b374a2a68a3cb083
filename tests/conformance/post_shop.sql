-- Revenue by customer segment in a web shop: join first, aggregate first, or skip the join.

CREATE DATABASE IF NOT EXISTS shop;

DROP TABLE IF EXISTS shop.orders;

CREATE TABLE shop.customers
(
    `customer_id` UInt32,
    `email` String CODEC(ZSTD(3)),
    `country` LowCardinality(String),
    `segment` Enum8('consumer' = 1, 'business' = 2, 'education' = 3),
    `signed_up` Date,
)
ENGINE = MergeTree
ORDER BY customer_id;

CREATE TABLE shop.orders
(
    `order_id` UInt64 CODEC(Delta(8), ZSTD(1)), -- grows by one
    `customer_id` UInt32,
    `ordered_at` DateTime('UTC') CODEC(DoubleDelta, LZ4),
    `status` LowCardinality(String) DEFAULT 'paid',
    `total` Decimal(12, 2) COMMENT 'gross, in euros',
    `coupon` Nullable(String), -- most orders have none
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(ordered_at)
ORDER BY (customer_id, ordered_at)
SETTINGS index_granularity = 8192;

INSERT INTO shop.customers
SELECT
    number + 1,
    concat('user', toString(number + 1), '@', ['mail', 'post', 'inbox'][(number % 3) + 1], '.example'),
    arrayElement(['DE', 'FR', 'ES', 'IT', 'PL', 'SE'], (intHash64(number) % 6) + 1),
    multiIf(number % 10 < 7, 'consumer', number % 10 < 9, 'business', 'education'),
    toDate('2022-01-01') + (number % 700)
FROM numbers(20000);

INSERT INTO shop.orders
SELECT
    number + 1 AS order_id,
    (cityHash64(number, 'customer') % 17000) + 1 AS customer_id,
    toDateTime('2024-01-01 00:00:00', 'UTC') + toIntervalSecond(number * 100) AS ordered_at,
    CASE WHEN number % 25 = 0 THEN 'refunded' WHEN number % 11 = 0 THEN 'cancelled' ELSE 'paid' END AS status,
    toDecimal64(500 + (intHash64(number) % 30000), 2) / 100 AS total,
    if(number % 8 = 0, concat('SAVE', toString(5 * (1 + (number % 3)))), NULL) AS coupon
FROM numbers(150000);

-- name: big_table_on_the_right
SELECT
    c.segment,
    count() AS orders,
    sum(o.total) AS revenue
FROM shop.customers AS c
INNER JOIN shop.orders AS o ON o.customer_id = c.customer_id
WHERE o.status = 'paid'
GROUP BY c.segment
ORDER BY revenue DESC;

-- name: aggregate_first
SELECT
    c.segment,
    sum(o.n) AS orders,
    sum(o.spent) AS revenue
FROM
(
    SELECT customer_id, count() AS n, sum(total) AS spent
    FROM shop.orders
    WHERE status = 'paid'
    GROUP BY customer_id
) AS o
INNER JOIN shop.customers AS c USING (customer_id)
GROUP BY c.segment
ORDER BY revenue DESC
FORMAT Pretty;

-- name: in_instead_of_join
SELECT
    toYYYYMM(ordered_at) AS month,
    count() AS orders,
    countIf(coupon IS NOT NULL) AS with_coupon,
    round(with_coupon / orders * 100, 1) AS coupon_pct,
    sumIf(total, status = 'refunded') AS refunds
FROM shop.orders
WHERE customer_id IN (SELECT customer_id FROM shop.customers WHERE country = 'SE')
GROUP BY month
ORDER BY month ASC;

-- name: never_ordered_left_join
SELECT count()
FROM shop.customers AS c
LEFT JOIN shop.orders AS o ON c.customer_id = o.customer_id
WHERE o.order_id IS NULL
SETTINGS join_use_nulls = 1;

-- name: never_ordered_anti_join
SELECT count()
FROM shop.customers AS c
LEFT ANTI JOIN shop.orders AS o ON c.customer_id = o.customer_id;

-- name: best_customers_per_country
SELECT c.country, c.email, sum(o.total) AS spent, argMax(o.order_id, o.ordered_at) AS last_order
FROM shop.orders AS o
INNER JOIN shop.customers AS c ON c.customer_id = o.customer_id
GROUP BY c.country, c.email
HAVING count() >= 10
ORDER BY c.country, spent DESC, c.email
LIMIT 2 BY c.country
LIMIT 10;

-- name: coupons_by_mail_domain
SELECT
    splitByChar('@', email)[2] AS mail_domain,
    coalesce(coupon, 'none') AS code,
    formatReadableQuantity(count()) AS orders,
    round(avg(toFloat64(total)), 2) AS basket
FROM shop.orders
INNER JOIN shop.customers USING (customer_id)
GROUP BY mail_domain, code
ORDER BY mail_domain, code
FORMAT CSV;

DROP TABLE shop.orders;
