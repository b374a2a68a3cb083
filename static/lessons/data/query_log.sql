-- A made-up log in the shape of system.query_log: two queries, seven runs of each. The very first run found the caches cold.
SET param_seed = 1;

CREATE TABLE log (event_time DateTime, type String, log_comment String, query_duration_ms UInt64)
ENGINE = MergeTree ORDER BY event_time;

INSERT INTO log
SELECT toDateTime('2026-03-02 09:00:00') + number * 10 + if(type = 'QueryStart', 0, 1 + intDiv(query_duration_ms, 1000)),
       type,
       ['old', 'new'][number % 2 + 1] AS log_comment,
       multiIf(type = 'QueryStart', 0, number = 0, 4200, 780 + intHash64(number + 100 * {seed:UInt64}) % 60) AS query_duration_ms
FROM numbers(14)
ARRAY JOIN ['QueryStart', 'QueryFinish'] AS type;

-- name: first_runs
SELECT type, log_comment, query_duration_ms AS ms FROM log ORDER BY event_time LIMIT 8;
