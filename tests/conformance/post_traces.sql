-- Tying request spans to error logs: string keys against hashed keys, and a time filter on both sides.

CREATE DATABASE IF NOT EXISTS `obs`;

CREATE TABLE `obs`.`spans`
(
    `Timestamp` DateTime64(6) CODEC(Delta(8), ZSTD(1)),
    `TraceId` String CODEC(ZSTD(1)),
    `SpanId` UInt64,
    `ParentSpanId` UInt64, -- 0 for the root
    `Service` LowCardinality(String) CODEC(ZSTD(1)),
    `DurationUs` UInt64 CODEC(T64, LZ4),
    `ResponseBytes` UInt32,
)
ENGINE = MergeTree
PARTITION BY toDate(Timestamp)
ORDER BY (Service, toUnixTimestamp(Timestamp), TraceId);

CREATE TABLE `obs`.`logs`
(
    `Timestamp` DateTime,
    `TraceId` String,
    `Severity` LowCardinality(String),
    `Message` String CODEC(ZSTD(3))
)
ENGINE = MergeTree
ORDER BY (Severity, Timestamp);

INSERT INTO obs.spans
WITH intDiv(number, 4) AS trace, number % 4 AS hop
SELECT
    toDateTime64('2024-08-12 22:00:00', 6) + toIntervalSecond(trace) + toIntervalMillisecond(hop * 15),
    lower(hex(cityHash64(toString(trace)))),
    number + 1,
    if(hop = 0, 0, number),
    ['gateway', 'cart', 'pricing', 'storage'][hop + 1],
    (4 - hop) * 10000 + intHash64(number) % 9000,
    cityHash64(number) % 200000
FROM numbers(120000);

INSERT INTO obs.logs
SELECT
    toDateTime('2024-08-12 22:00:00') + number,
    lower(hex(cityHash64(toString(number)))),
    multiIf(number % 97 = 0, 'ERROR', number % 13 = 0, 'WARN', 'INFO') AS level,
    concat('status=', toString(if(level = 'ERROR', 500 + number % 4, 200)), ' path=/api/v', toString(1 + number % 2), '/items')
FROM numbers(30000);

-- name: string_key
SELECT s.Service, count() AS spans, round(avg(s.DurationUs) / 1000, 2) AS avg_ms, formatReadableSize(sum(s.ResponseBytes)) AS sent
FROM obs.spans AS s
INNER JOIN obs.logs AS l ON s.TraceId = l.TraceId
WHERE l.Severity = 'ERROR'
GROUP BY s.Service
ORDER BY avg_ms DESC;

-- name: hashed_key
SELECT s.Service, count() AS spans, round(avg(s.DurationUs) / 1000, 2) AS avg_ms, formatReadableSize(sum(s.ResponseBytes)) AS sent
FROM obs.spans AS s
INNER JOIN (SELECT cityHash64(TraceId) AS k FROM obs.logs WHERE Severity = 'ERROR') AS l ON cityHash64(s.TraceId) = l.k
GROUP BY s.Service
ORDER BY avg_ms DESC;

-- name: time_filter_on_both_sides
WITH
    toDateTime('2024-08-13 01:00:00') AS window_start,
    window_start + INTERVAL '30 minute' AS window_end
SELECT toStartOfFiveMinutes(s.Timestamp) AS t, count() AS errors, floor(max(s.DurationUs) / 1000) AS worst_ms
FROM (SELECT * FROM obs.spans WHERE Timestamp >= window_start AND Timestamp < window_end AND ParentSpanId = 0) AS s
INNER JOIN (SELECT TraceId FROM obs.logs WHERE Timestamp BETWEEN window_start AND window_end AND Severity != 'INFO') AS l USING (TraceId)
GROUP BY t
ORDER BY t;

-- name: service_map
SELECT parent.Service AS caller, child.Service AS callee, count() AS calls,
       round(avg(parent.DurationUs - child.DurationUs)) AS self_us, medianExact(child.DurationUs) AS p50_us
FROM obs.spans AS child
INNER JOIN obs.spans AS parent ON (child.TraceId, child.ParentSpanId) = (parent.TraceId, parent.SpanId)
GROUP BY caller, callee
ORDER BY caller
FORMAT TabSeparatedWithNames;

-- name: status_codes
SELECT
    toUInt16(substring(Message, position(Message, '=') + 1, 3)) AS status,
    anyIf(Severity, Service = 'gateway') AS level,
    uniq(TraceId) AS traces,
    argMinIf(TraceId, (DurationUs, SpanId), Service = 'storage') AS fastest
FROM obs.spans
INNER JOIN obs.logs USING (TraceId)
WHERE match(Message, '^status=5\\d\\d')
GROUP BY status
ORDER BY status;

-- name: whole_trace_as_an_array
SELECT l.Timestamp, left(l.TraceId, 8) AS trace, t.path, indexOf(t.path, 'pricing') AS pricing_at, t.path[-1] AS leaf, arraySum(t.times) AS total_us
FROM obs.logs AS l
INNER JOIN
(
    SELECT TraceId, arrayMap(x -> x.2, arraySort(groupArray((SpanId, Service)))) AS path, groupArray(DurationUs) AS times
    FROM obs.spans
    WHERE TraceId IN (SELECT TraceId FROM obs.logs WHERE Severity = 'ERROR')
    GROUP BY TraceId
) AS t ON t.TraceId = l.TraceId
ORDER BY l.Timestamp DESC
LIMIT 3;

DROP DATABASE obs;
