CREATE TABLE shop.sales UUID '5b2f2c0e-3a41-4f0b-9d55-0c1b6a3e7f10' ON CLUSTER '{cluster}'
(
    `sale_id` UInt64 CODEC(Delta(8), ZSTD(1)),
    `sold_at` DateTime64(3, 'Europe/Berlin') COMMENT 'the till\'s clock',
    `day` Date MATERIALIZED toDate(sold_at),
    `customer_id` Nullable(UInt64),
    `product_id` UInt32,
    `store_code` LowCardinality(String),
    `amount` Decimal(18, 2) DEFAULT 0,
    `status` Enum8('new' = 1, 'paid' = 2, 'refunded' = 3),
    `raw` String EPHEMERAL '',
    `client_ip` IPv6,
    `extra` JSON(max_dynamic_paths = 10, `a.b` UInt32,     SKIP x),
    `lines.sku` Array(String),
    `lines.qty` Array(UInt16),
    `ttl` UInt32 STATISTICS(tdigest) TTL day + toIntervalDay(30),
    INDEX by_product product_id TYPE bloom_filter(0.01) GRANULARITY 4,
    INDEX by_ip client_ip TYPE minmax GRANULARITY 1,
    CONSTRAINT positive CHECK sale_id > 0
)
ENGINE = ReplicatedMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}')
PARTITION BY toYYYYMM(day)
ORDER BY (store_code, day, intHash32(sale_id))
SAMPLE BY intHash32(sale_id)
TTL day + toIntervalYear(1) TO VOLUME 'cold', day + toIntervalYear(3)
SETTINGS storage_policy = 'tiered', index_granularity = 8192
COMMENT 'One row for each sale'

CREATE TABLE shop.customers
(
    `id` UInt64,
    `name` String,
    `country` FixedString(2),
    `segment` LowCardinality(Nullable(String)),
    `address` Tuple(
        street String,
        city String),
    `tags` Array(LowCardinality(String)),
    `updated_at` DateTime DEFAULT now()
)
ENGINE = SharedReplacingMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}', updated_at)
ORDER BY id
SETTINGS index_granularity = 8192

CREATE TABLE shop.dim_products (`product_id` UInt32, `title` String, `price` Float64, `is_active` UInt8) ENGINE = MergeTree ORDER BY product_id
CREATE TABLE shop.stores (`code` LowCardinality(String), `city` String) ENGINE = Memory

-- query
SELECT st.city, c.segment, sum(s.amount) AS revenue, countIf(st.city = 'Oslo') AS at_home
FROM shop.sales AS s
JOIN shop.customers AS c FINAL ON c.id = s.customer_id
JOIN shop.dim_products AS p ON p.product_id = s.product_id
LEFT JOIN shop.stores AS st ON st.code = s.store_code
WHERE s.day >= '2024-03-01' AND s.day < '2024-06-01'
  AND s.status IN ('paid', 'refunded') AND c.country IN ('DE', 'FR') AND p.is_active AND p.price > 99.5
GROUP BY st.city, c.segment
ORDER BY revenue DESC, st.city, c.segment
LIMIT 20
