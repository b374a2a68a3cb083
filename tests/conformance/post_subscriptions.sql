-- Retention for a subscription app: self joins against conditional aggregates, with GLOBAL kept from the cluster version.

CREATE DATABASE IF NOT EXISTS saas;
USE saas;

SET param_plan = 'team';
SET param_min_events = 12;

CREATE OR REPLACE TABLE accounts (
  account_id UInt32 NOT NULL,
  plan LowCardinality(String),
  started Date,
  cancelled Nullable(Date),
  mrr Decimal64(2)
) ENGINE = MergeTree() ORDER BY account_id;

CREATE TABLE IF NOT EXISTS events (
  account_id UInt32,
  event LowCardinality(String),
  at DateTime CODEC(Delta, LZ4HC(9)),
  props String,
) ENGINE = MergeTree() PARTITION BY toYYYYMM(at) ORDER BY (event, account_id, at);

INSERT INTO accounts
SELECT number AS account_id
     , ['free', 'solo', 'team'][tier] AS plan
     , toDate('2024-01-01') + toIntervalWeek(number % 12) AS started
     , if(number % 7 = 0, started + INTERVAL 45 DAY, NULL) AS cancelled
     , [0, 9.5, 49][tier] AS mrr
FROM (SELECT number, 1 + intHash64(number) % 3 AS tier FROM numbers(1, 8000));

INSERT INTO events
SELECT a.account_id
     , transform(cityHash64(a.account_id, n.number) % 10, [0, 1, 2], ['invite', 'export', 'upgrade'], 'login')
     , toDateTime(a.started) + toIntervalHour(n.number * (20 + a.account_id % 90))
     , concat('{"device": "', if(n.number % 3 = 0, 'phone', 'laptop'), '", "seconds": ', toString(n.number * 7), '}')
FROM accounts a, numbers(20) n
WHERE n.number <= a.account_id % 20;

-- name: retention_with_join
SELECT toStartOfMonth(a.started) AS cohort
     , dateDiff('month', cohort, toDate(e.at)) AS month_no
     , uniqExact(e.account_id) AS active
FROM events e
GLOBAL INNER JOIN accounts a ON a.account_id = e.account_id
WHERE a.plan = {plan:String}
GROUP BY cohort, month_no
ORDER BY cohort, month_no;

-- name: retention_with_global_in
SELECT cohort, dateDiff('month', cohort, m) AS month_no, count() AS active
FROM (
  SELECT account_id, toStartOfMonth(min(at)) AS cohort, groupUniqArray(toStartOfMonth(at)) AS months
  FROM events
  WHERE account_id GLOBAL IN (SELECT account_id FROM accounts WHERE plan = {plan:String})
  GROUP BY account_id
)
ARRAY JOIN months AS m
GROUP BY cohort, month_no
ORDER BY cohort, month_no;

-- name: funnel_self_join
SELECT uniqExact(i.account_id) AS invited_then_upgraded
FROM events i
JOIN events u ON u.account_id = i.account_id AND u.at > i.at
WHERE i.event = 'invite' AND u.event = 'upgrade';

-- name: funnel_without_join
SELECT count() AS invited_then_upgraded
FROM (
  SELECT account_id
  FROM events
  GROUP BY account_id
  HAVING countIf(event = 'invite') > 0 AND maxIf(at, event = 'upgrade') > minIf(at, event = 'invite')
);

-- name: heavy_users
WITH usage AS (
  SELECT account_id
       , count() AS n
       , argMaxIf(JSONExtractString(props, 'device'), at, event = 'login') AS last_device
  FROM events GROUP BY account_id HAVING n >= {min_events:UInt64}
)
SELECT plan
     , count() AS accounts
     , uniqIf(account_id, isNull(cancelled)) AS still_here
     , uniqExactIf(account_id, last_device = 'phone') AS on_phone
     , sum(mrr) AS revenue
     , round(accounts / (SELECT count() FROM usage), 3) AS share
FROM usage JOIN accounts USING (account_id)
GROUP BY plan
ORDER BY plan
FORMAT TSVWithNames;

-- name: used_after_cancelling
SELECT DISTINCT a.plan, toStartOfYear(e.at) AS year, toMonth(assumeNotNull(a.cancelled)) AS cancelled_in
FROM events e RIGHT JOIN accounts a ON a.account_id = e.account_id
WHERE toDate(e.at) > a.cancelled AND EXISTS (SELECT 1 FROM accounts WHERE mrr > 0)
ORDER BY ALL;

DROP TABLE IF EXISTS events SYNC;
