CREATE TABLE shop.orders
(
    `id` UInt64 CODEC(Delta(8), ZSTD(1)),
    `customer_id` UInt64,
    `created_at` DateTime,
    `status` LowCardinality(String),
    `total` Decimal(18, 2)
)
ENGINE = ReplicatedMergeTree('/clickhouse/tables/{shard}/orders', '{replica}')
PARTITION BY toYYYYMM(created_at)
ORDER BY (created_at, id)

CREATE TABLE shop.customers
(
    `id` UInt64,
    `name` String,
    `country` LowCardinality(String)
)
ENGINE = MergeTree
ORDER BY id
-- query
SELECT c.name, sum(o.total) AS spent
FROM shop.customers AS c
JOIN shop.orders AS o ON o.customer_id = c.id
WHERE c.country = 'DE' AND o.status != 'cancelled'
GROUP BY c.name
ORDER BY spent DESC, c.name
LIMIT 10
