-- Flight delays: joining the same airport table twice, and why a filter in ON is not a filter in WHERE.

CREATE TABLE airports (code FixedString(3), city String, lat Float64, lon Float64, hub UInt8) ENGINE = MergeTree ORDER BY code;

INSERT INTO airports (code, city, lat, lon, hub) VALUES
    ('NRH', 'Northhaven', 59.6, 17.9, 1),
    ('STM', 'Southmere', 40.4, -3.5, 1),
    ('EWK', 'Eastwick', 52.1, 20.9, 0),
    ('WFD', 'Westfold', 53.4, -6.2, 0),
    ('MDV', 'Midvale', 48.3, 11.7, 1),
    ('LKS', 'Lakeside', 46.2, 6.1, 0),
    ('FRI', 'Far Isle', 62.0, -7.2, 0);

CREATE TABLE flights
(
    FlightDate Date,
    FlightNum  UInt32,
    Origin     FixedString(3),
    Dest       FixedString(3),
    DepDelay   Nullable(Int16),   -- NULL when cancelled
    Seats      UInt16,
)
ENGINE = MergeTree
PARTITION BY toYear(FlightDate)
ORDER BY (Origin, FlightDate);

INSERT INTO flights
WITH ['NRH', 'STM', 'EWK', 'WFD', 'MDV', 'LKS', 'ZZZ'] AS codes, intHash64(number) % 7 AS o
SELECT
    addDays(toDate('2023-10-01'), number % 180),
    number,
    codes[o + 1],
    codes[(o + 1 + cityHash64(number) % 6) % 7 + 1],
    CASE WHEN number % 53 = 0 THEN NULL ELSE toInt16(pow(cityHash64(number, 2) % 1000 / 1000, 4) * 200) - 10 END,
    CASE number % 3 WHEN 0 THEN 120 WHEN 1 THEN 180 ELSE 240 END
FROM numbers(120000);

-- name: worst_routes
SELECT concat(o.city, ' -> ', d.city) AS route, count() AS flights, round(avg(DepDelay), 1) AS "avg delay",
       quantileExact(0.9)(DepDelay) AS p90, round(sqrt(pow(o.lat - d.lat, 2) + pow(o.lon - d.lon, 2))) AS degrees_apart
FROM flights AS f
JOIN airports AS o ON f.Origin = o.code
JOIN airports AS d ON f.Dest = d.code
GROUP BY route, degrees_apart
ORDER BY "avg delay" DESC, route
LIMIT 5
FORMAT PrettyCompact;

-- name: filter_in_on
SELECT a.city, countIf(f.Seats > 0) AS very_late
FROM airports AS a LEFT JOIN flights AS f ON f.Origin = a.code AND f.DepDelay > 170
GROUP BY a.city ORDER BY a.city;

-- name: filter_in_where
SELECT a.city, count() AS very_late
FROM airports AS a LEFT JOIN flights AS f ON f.Origin = a.code
WHERE f.DepDelay > 170
GROUP BY a.city ORDER BY a.city;

-- name: explain_outer_to_inner
EXPLAIN actions = 1
SELECT count() FROM airports AS a LEFT JOIN flights AS f ON f.Origin = a.code WHERE f.DepDelay > 170;

-- name: full_join_finds_orphans
SELECT a.code AS known, f.Origin AS flown, f.n
FROM airports AS a
FULL OUTER JOIN (SELECT Origin, count() AS n FROM flights GROUP BY Origin) AS f ON a.code = f.Origin
ORDER BY known NULLS LAST, flown
SETTINGS join_use_nulls = 1
FORMAT CSVWithNames;

-- name: either_end_with_or
SELECT a.city, sum(f.Seats) AS seats
FROM flights AS f JOIN airports AS a ON f.Origin = a.code OR f.Dest = a.code
WHERE a.hub = 1 AND f.FlightDate >= toDate('2024-03-01') - INTERVAL 1 MONTH
GROUP BY a.city ORDER BY seats DESC;

-- name: either_end_with_union
WITH movements AS (
    SELECT Origin AS code, Seats, FlightDate FROM flights
    UNION ALL
    SELECT Dest, Seats, FlightDate FROM flights
)
SELECT city, sum(Seats) AS seats
FROM movements JOIN airports USING (code)
WHERE hub AND FlightDate >= '2024-02-01'
GROUP BY city ORDER BY seats DESC;

-- name: month_over_month
WITH monthly AS (
    SELECT toStartOfMonth(FlightDate) AS m, count() - count(DepDelay) AS cancelled,
           countIf(toDayOfWeek(FlightDate) IN (6, 7)) AS weekend
    FROM flights GROUP BY m
)
SELECT formatDateTime(cur.m, '%Y-%m') AS month, cur.weekend, cur.cancelled, cur.cancelled - prev.cancelled AS change,
       greatest(cur.cancelled, prev.cancelled) AS worse, abs(change) > 10 ? 'moved' : 'flat' AS verdict
FROM monthly AS cur JOIN monthly AS prev ON cur.m = prev.m + toIntervalMonth(1)
ORDER BY month;
