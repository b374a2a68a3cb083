CREATE TABLE trades (symbol LowCardinality(String), time DateTime64(6), price Float64, account String) ENGINE = MergeTree ORDER BY (symbol, time);
CREATE TABLE quotes (symbol LowCardinality(String), time DateTime64(6), bid Float64) ENGINE = MergeTree ORDER BY (symbol, time);
CREATE TABLE accounts (id UInt64, owner String, manager_id UInt64) ENGINE = MergeTree ORDER BY id;

-- query
SELECT m.owner, avg(t.price - q.bid)
FROM trades AS t
ASOF JOIN quotes AS q ON t.symbol = q.symbol AND t.time >= q.time
JOIN accounts AS a ON toString(a.id) = t.account
JOIN accounts AS m ON m.id = a.manager_id
WHERE toDate(t.time) = '2024-05-17' AND t.symbol IN ('AAPL', 'MSFT') AND t.price > q.bid
GROUP BY m.owner
