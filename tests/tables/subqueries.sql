CREATE TABLE orders (order_id String, customer_id FixedString(16), org UUID, country_id UInt8, total Float32, created DateTime, d Date DEFAULT toDate(created), host String MATERIALIZED domain(url), url String, double_total Float64 ALIAS total * 2, year UInt16) ENGINE = MergeTree PARTITION BY year ORDER BY (org, order_id);
CREATE TABLE customers (customer_id FixedString(16), org UUID, vip UInt8) ENGINE = ReplacingMergeTree ORDER BY (org, customer_id);
CREATE TABLE countries (id UInt8, name String) ENGINE = TinyLog;
CREATE MATERIALIZED VIEW refunds_mv TO refunds (order_id String, n UInt64) AS SELECT order_id, count() n FROM kafka GROUP BY order_id;
CREATE TABLE refunds (order_id String, n UInt64) ENGINE = SummingMergeTree ORDER BY order_id;
-- query
select host, sum(double_total) from orders o any left join countries k on k.id = o.country_id
where (org, customer_id) in (select org, customer_id from customers where vip = 1) and org = '123e4567-e89b-12d3-a456-426614174000'
 and order_id global in (select order_id from refunds_mv where n >= 2) and host = 'a.com' and toYYYYMM(d) = 202403 and o.country_id in (5, 200) and year = 2024
group by host
union all select 'x', count() * 1.0 from orders where created between 1700000000 and 1700100000
