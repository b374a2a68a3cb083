CREATE TABLE line_items (tenant_id UInt32, order_id Int64, product_id Int64, qty Int32, discount Nullable(Float32)) ENGINE = MergeTree ORDER BY (tenant_id, order_id);
CREATE TABLE orders (tenant_id UInt32, id Int64, user_id Int64, created Date, state String, _version UInt64, _deleted UInt8) ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY (tenant_id, id);
CREATE TABLE users (tenant_id UInt32, id Int64, name String, balance Int64) ENGINE = MergeTree ORDER BY (tenant_id, id);
CREATE TABLE products (tenant_id UInt32, id Int64, name String) ENGINE = MergeTree ORDER BY (tenant_id, id);

-- query
SELECT u.name, p.name, sum(l.qty * (1 - ifNull(l.discount, 0)))
FROM line_items l
JOIN orders o FINAL ON o.tenant_id = l.tenant_id AND o.id = l.order_id
JOIN users u ON (u.tenant_id, u.id) = (o.tenant_id, o.user_id)
JOIN products p ON p.tenant_id = u.tenant_id AND p.id = l.product_id
WHERE l.tenant_id = {tenant:UInt32} AND toYear(o.created) = 2025 AND (o.state = 'open' OR u.balance < 0)
GROUP BY ALL
