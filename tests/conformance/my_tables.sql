-- Made-up rows in the shape of your tables, scaled down. Every line can be edited.
-- It also runs on ClickHouse. Use a scratch server: these tables have the names of your real ones.
-- Times are in UTC here, so the columns' time zones are left out.
-- Left out of sales, as Joinscope has no such type: client_ip (IPv6), extra (JSON(max_dynamic_paths = 10, `a.b` UInt32, SKIP x)).
-- Left out of sales, as Joinscope cannot make it: INDEX by_ip.
-- Left out of customers, as Joinscope has no such type: address (Tuple(street String, city String)).

SET param_sales_rows = 20000; -- slider: Rows of sales, 1..20000
SET param_customers_rows = 500; -- slider: Rows of customers, 1..500
SET param_dim_products_rows = 300; -- slider: Rows of dim_products, 1..300
SET param_stores_rows = 200; -- slider: Rows of stores, 1..200
SET param_sales_sold_at_kept = 25; -- slider: toDate(sales.sold_at) >= '2024-03-01' AND toDate(sales.sold_… (%), 0..100
SET param_sales_status_kept = 66; -- slider: sales.status IN ('paid', 'refunded') (%), 0..100
SET param_customers_country_kept = 40; -- slider: customers.country IN ('DE', 'FR') (%), 0..100
SET param_dim_products_price_kept = 40; -- slider: dim_products.price > 99.5 (%), 0..100
SET param_dim_products_is_active_kept = 50; -- slider: dim_products.is_active (%), 0..100
SET param_sales_customer_id_orphans = 0; -- slider: Orphans of sales.customer_id (%), 0..100
SET param_sales_customer_id_skew = 0; -- slider: Skew of sales.customer_id (%), 0..100
SET param_sales_product_id_orphans = 0; -- slider: Orphans of sales.product_id (%), 0..100
SET param_sales_product_id_skew = 10; -- slider: Skew of sales.product_id (%), 0..100
SET param_sales_store_code_orphans = 5; -- slider: Orphans of sales.store_code (%), 0..100
SET param_sales_store_code_skew = 0; -- slider: Skew of sales.store_code (%), 0..100
SET param_customers_unmerged = 5; -- slider: Unmerged rows of customers (%), 0..100

-- Estimates are for these sizes.
-- production: sales_rows = 20000
-- production: customers_rows = 500
-- production: dim_products_rows = 300
-- production: stores_rows = 200

CREATE DATABASE IF NOT EXISTS shop;

CREATE TABLE shop.sales (
    sale_id UInt64,
    sold_at DateTime64(3),
    day Date MATERIALIZED toDate(sold_at),
    customer_id Nullable(UInt64),
    product_id UInt32,
    store_code LowCardinality(String),
    amount Decimal(18, 2),
    status Enum8('new' = 1, 'paid' = 2, 'refunded' = 3),
    `lines.sku` Array(String),
    `lines.qty` Array(UInt16),
    ttl UInt32,
    INDEX by_product product_id TYPE bloom_filter(0.01) GRANULARITY 4
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(day)
ORDER BY (store_code, day, intHash32(sale_id));

CREATE TABLE shop.customers (
    id UInt64,
    name String,
    country FixedString(2),
    segment LowCardinality(Nullable(String)),
    tags Array(LowCardinality(String)),
    updated_at DateTime
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY id;

CREATE TABLE shop.dim_products (
    product_id UInt32,
    title String,
    price Float64,
    is_active UInt8
)
ENGINE = MergeTree
ORDER BY product_id;

CREATE TABLE shop.stores (
    code LowCardinality(String),
    city String
)
ENGINE = Memory;

INSERT INTO shop.sales
WITH
    -- For each key the rows are shuffled (_rank), and each picks its parent's number (_row). The last ones (_tail)
    -- are NULL keys, orphans and the hot key. The first give each parent a child, and the rest fall at random.
    number * 414213563 % {sales_rows:UInt64} AS customer_id_rank,
    1 - (customer_id_rank + 0.5) / {sales_rows:UInt64} AS customer_id_tail,
    multiIf(customer_id_tail < 0.05 + {sales_customer_id_orphans:UInt64} / 100, {customers_rows:UInt64} + cityHash64(number, 1) % {customers_rows:UInt64},
            customer_id_tail < 0.05 + {sales_customer_id_orphans:UInt64} / 100 + {sales_customer_id_skew:UInt64} / 100, 0,
            customer_id_rank < {customers_rows:UInt64}, customer_id_rank,
            cityHash64(number, 1) % {customers_rows:UInt64}) AS customer_id_row,
    number * 732050827 % {sales_rows:UInt64} AS product_id_rank,
    1 - (product_id_rank + 0.5) / {sales_rows:UInt64} AS product_id_tail,
    multiIf(product_id_tail < {sales_product_id_orphans:UInt64} / 100, {dim_products_rows:UInt64} + cityHash64(number, 2) % {dim_products_rows:UInt64},
            product_id_tail < {sales_product_id_orphans:UInt64} / 100 + {sales_product_id_skew:UInt64} / 100, 0,
            product_id_rank < {dim_products_rows:UInt64}, product_id_rank,
            cityHash64(number, 2) % {dim_products_rows:UInt64}) AS product_id_row,
    number * 236067991 % {sales_rows:UInt64} AS store_code_rank,
    1 - (store_code_rank + 0.5) / {sales_rows:UInt64} AS store_code_tail,
    multiIf(store_code_tail < {sales_store_code_orphans:UInt64} / 100, {stores_rows:UInt64} + cityHash64(number, 3) % {stores_rows:UInt64},
            store_code_tail < {sales_store_code_orphans:UInt64} / 100 + {sales_store_code_skew:UInt64} / 100, 0,
            store_code_rank < {stores_rows:UInt64}, store_code_rank,
            cityHash64(number, 3) % {stores_rows:UInt64}) AS store_code_row
SELECT
    number + 1 AS sale_id,
    if(number * 0.316624790 % 1 < {sales_sold_at_kept:UInt64} / 100, toDateTime('2024-03-01 00:00:00') + cityHash64(number, 4) % 7948800,
       toDateTime('2024-06-01 00:00:00') + cityHash64(number, 4) % 31104000) AS sold_at,
    if(customer_id_tail < 0.05, NULL, customer_id_row + 1) AS customer_id,
    product_id_row + 1 AS product_id,
    rightPad(concat('store', toString(store_code_row)), 8, '_') AS store_code,
    toDecimal64(number % 10000 + 1, 2) / 100 AS amount,
    if(number * 0.358898944 % 1 < {sales_status_kept:UInt64} / 100, ['paid', 'refunded'][cityHash64(number, 6) % 2 + 1],
       'new') AS status,
    [rightPad(concat('liness', toString((cityHash64(number, 7) % 20 + 0) % 20)), 8, '_'), rightPad(concat('liness', toString((cityHash64(number, 7) % 20 + 7) % 20)), 8, '_')] AS `lines.sku`,
    [(cityHash64(number, 8) % 20 + 0) % 20 + 1, (cityHash64(number, 8) % 20 + 7) % 20 + 1] AS `lines.qty`,
    cityHash64(number, 9) % 1000 + 1 AS ttl
FROM numbers({sales_rows:UInt64})
SETTINGS max_partitions_per_insert_block = 0;

INSERT INTO shop.customers
SELECT
    number + 1 AS id,
    rightPad(concat('name', toString(number)), 20, '_') AS name,
    if(number * 0.557438524 % 1 < {customers_country_kept:UInt64} / 100, ['DE', 'FR'][cityHash64(number, 11) % 2 + 1],
       char(97 + cityHash64(number, 11) % 18 % 26, 97 + intDiv(cityHash64(number, 11) % 18, 26) % 26)) AS country,
    if(number * 0.414213562 % 1 < 0.05, NULL,
       rightPad(concat('segmen', toString(cityHash64(number, 12) % 20)), 8, '_')) AS segment,
    [rightPad(concat('tags', toString((cityHash64(number, 13) % 20 + 0) % 20)), 8, '_'), rightPad(concat('tags', toString((cityHash64(number, 13) % 20 + 7) % 20)), 8, '_')] AS tags,
    toDateTime('2024-05-31 23:59:59') - cityHash64(number, 14) % 31104000 AS updated_at
FROM numbers({customers_rows:UInt64});
-- Rows that were written again, and that no merge has reached yet.
SYSTEM STOP MERGES shop.customers;
INSERT INTO shop.customers SELECT * FROM shop.customers WHERE cityHash64(id) % 10000 / 10000 < {customers_unmerged:UInt64} / 100;

INSERT INTO shop.dim_products
SELECT
    number + 1 AS product_id,
    rightPad(concat('title', toString(number)), 20, '_') AS title,
    if(number * 0.316624790 % 1 < {dim_products_price_kept:UInt64} / 100, (9951 + number % 299) / 100,
       (number % 299) / 100) AS price,
    if(number * 0.605551275 % 1 < {dim_products_is_active_kept:UInt64} / 100, 1,
       0) AS is_active
FROM numbers({dim_products_rows:UInt64});

INSERT INTO shop.stores
SELECT
    rightPad(concat('store', toString(number)), 8, '_') AS code,
    if(cityHash64(number, 18) % 20 < 1, 'Oslo', rightPad(concat('city', toString(cityHash64(number, 18) % 20)), 20, '_')) AS city
FROM numbers({stores_rows:UInt64});

-- name: my_query
SELECT st.city, c.segment, sum(s.amount) AS revenue, countIf(st.city = 'Oslo') AS at_home
FROM shop.sales AS s
JOIN shop.customers AS c FINAL ON c.id = s.customer_id
JOIN shop.dim_products AS p ON p.product_id = s.product_id
LEFT JOIN shop.stores AS st ON st.code = s.store_code
WHERE s.day >= '2024-03-01' AND s.day < '2024-06-01'
  AND s.status IN ('paid', 'refunded') AND c.country IN ('DE', 'FR') AND p.is_active AND p.price > 99.5
GROUP BY st.city, c.segment
ORDER BY revenue DESC, st.city, c.segment
LIMIT 20;

SELECT
    count() AS `stores: rows`,
    greatest(round(avg(length(city))), 1) AS `stores.city: length`,
    greatest(uniq(city), 1) AS `stores.city: distinct values`
FROM shop.stores
FORMAT JSONEachRow;

SELECT
    count() AS `customers: rows`,
    greatest(uniq(country), 1) AS `customers.country: distinct values`,
    round(100 * countIf(country IN ('DE', 'FR')) / count(), 4) AS `customers.country IN ('DE', 'FR'): keeps %`,
    greatest(round(avg(length(segment))), 1) AS `customers.segment: length`,
    greatest(uniq(segment), 1) AS `customers.segment: distinct values`,
    round(100 * countIf(segment IS NULL) / count(), 4) AS `customers.segment: null %`
FROM shop.customers FINAL
FORMAT JSONEachRow;

SELECT
    count() AS `dim_products: rows`,
    greatest(uniq(price), 1) AS `dim_products.price: distinct values`,
    round(100 * countIf(price > 99.5) / count(), 4) AS `dim_products.price > 99.5: keeps %`,
    greatest(uniq(is_active), 1) AS `dim_products.is_active: distinct values`,
    round(100 * countIf(is_active) / count(), 4) AS `dim_products.is_active: keeps %`
FROM shop.dim_products
FORMAT JSONEachRow;

SELECT
    count() AS `sales: rows`,
    greatest(round(avg(length(store_code))), 1) AS `sales.store_code: length`,
    round(100 * countIf(toDate(sold_at) >= '2024-03-01' AND toDate(sold_at) < '2024-06-01') / count(), 4) AS `toDate(sales.sold_at) >= '2024-03-01' AND toDate(sales.sold_at) < '2024-06-01': keeps %`,
    greatest(uniq(amount), 1) AS `sales.amount: distinct values`,
    round(100 * countIf(status IN ('paid', 'refunded')) / count(), 4) AS `sales.status IN ('paid', 'refunded'): keeps %`
FROM shop.sales
FORMAT JSONEachRow;

SELECT
    round(100 * maxIf(_rows, _has_parent) / sum(_rows), 4) AS `sales.customer_id: skew %`,
    round(100 * sumIf(_rows, NOT _has_parent AND NOT _is_null) / sum(_rows), 4) AS `sales.customer_id: orphans %`,
    round(100 * sumIf(_rows, _is_null) / sum(_rows), 4) AS `sales.customer_id: null %`,
    round(sumIf(_rows, _has_parent) / countIf(_has_parent), 2) AS `sales.customer_id: children per parent`
FROM (
    SELECT count() AS _rows, isNull(customer_id) AS _is_null,
        ifNull((customer_id) IN (SELECT id FROM shop.customers FINAL), 0) AS _has_parent
    FROM shop.sales
    GROUP BY customer_id
)
FORMAT JSONEachRow;

SELECT
    round(100 * maxIf(_rows, _has_parent) / sum(_rows), 4) AS `sales.product_id: skew %`,
    round(100 * sumIf(_rows, NOT _has_parent AND NOT _is_null) / sum(_rows), 4) AS `sales.product_id: orphans %`,
    round(sumIf(_rows, _has_parent) / countIf(_has_parent), 2) AS `sales.product_id: children per parent`
FROM (
    SELECT count() AS _rows, isNull(product_id) AS _is_null,
        ifNull((product_id) IN (SELECT product_id FROM shop.dim_products), 0) AS _has_parent
    FROM shop.sales
    GROUP BY product_id
)
FORMAT JSONEachRow;

SELECT
    round(100 * maxIf(_rows, _has_parent) / sum(_rows), 4) AS `sales.store_code: skew %`,
    round(100 * sumIf(_rows, NOT _has_parent AND NOT _is_null) / sum(_rows), 4) AS `sales.store_code: orphans %`,
    round(sumIf(_rows, _has_parent) / countIf(_has_parent), 2) AS `sales.store_code: children per parent`
FROM (
    SELECT count() AS _rows, isNull(store_code) AS _is_null,
        ifNull((store_code) IN (SELECT code FROM shop.stores), 0) AS _has_parent
    FROM shop.sales
    GROUP BY store_code
)
FORMAT JSONEachRow;

SELECT
    least(round(100 * count() / uniqExact(id) - 100, 2), 100) AS `customers: unmerged %`
FROM shop.customers
FORMAT JSONEachRow;
