-- One table of clicks, and what its sort key, partitions, skip index, projection and types do for a join.
SET param_clicks = 300000; -- slider: Clicks, 10000..10000000

CREATE TABLE clicks (
    site UInt16,
    day Date,
    serial UInt64,
    visitor UInt64,
    country LowCardinality(String),
    url String,
    INDEX by_serial serial TYPE minmax GRANULARITY 1,
    PROJECTION by_visitor (SELECT visitor, site, url ORDER BY visitor)
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(day)
ORDER BY (site, day)
SETTINGS index_granularity = 4096;

-- The same visitors twice: with types chosen to fit, and with the widest that come to mind.
CREATE TABLE visitors (id UInt64, age UInt8, plan LowCardinality(String)) ENGINE = MergeTree ORDER BY id;
CREATE TABLE wide_visitors (id UInt64, age Nullable(UInt64), plan Nullable(String)) ENGINE = MergeTree ORDER BY id;
CREATE TABLE sites (id UInt16, name String) ENGINE = MergeTree ORDER BY id;

INSERT INTO clicks
SELECT intDiv(number * 20, {clicks:UInt64}) AS site,
       toDate('2026-01-01') + number % 90 AS day,
       number AS serial,
       intHash64(number) % intDiv({clicks:UInt64}, 5) AS visitor,
       ['de', 'fr', 'jp', 'br'][intHash64(number + 1) % 4 + 1] AS country,
       concat('/articles/', toString(intHash64(number + 2) % 100000)) AS url
FROM numbers({clicks:UInt64});

INSERT INTO visitors
SELECT number, 18 + number % 60, ['free trial', 'monthly plan', 'yearly plan'][number % 3 + 1]
FROM numbers(intDiv({clicks:UInt64}, 5));
INSERT INTO wide_visitors SELECT * FROM visitors;
INSERT INTO sites SELECT number, concat('site-', toString(number)) FROM numbers(20);

-- name: by_the_sort_key
SELECT s.name, uniq(c.url)
FROM clicks AS c
LEFT JOIN sites AS s ON s.id = c.site
WHERE c.site = 7
GROUP BY s.name;

-- name: by_the_partition
SELECT s.name, uniq(c.url)
FROM clicks AS c
LEFT JOIN sites AS s ON s.id = c.site
WHERE c.day >= '2026-03-01'
GROUP BY s.name;

-- name: by_a_skip_index
SELECT s.name, uniq(c.url)
FROM clicks AS c
LEFT JOIN sites AS s ON s.id = c.site
WHERE c.serial BETWEEN 4000 AND 4500
GROUP BY s.name;

-- name: by_a_projection
SELECT s.name, uniq(c.url)
FROM clicks AS c
LEFT JOIN sites AS s ON s.id = c.site
WHERE c.visitor = 77
GROUP BY s.name;

-- name: by_nothing_that_is_indexed
SELECT s.name, uniq(c.url)
FROM clicks AS c
LEFT JOIN sites AS s ON s.id = c.site
WHERE c.country = 'jp'
GROUP BY s.name;

-- name: narrow_types
SELECT v.plan, avg(v.age)
FROM clicks AS c
JOIN visitors AS v ON v.id = c.visitor
GROUP BY v.plan;

-- name: wide_types
SELECT v.plan, avg(v.age)
FROM clicks AS c
JOIN wide_visitors AS v ON v.id = c.visitor
GROUP BY v.plan;
