-- String keys and wide rows.
-- measure: views=4000000
SET param_views = 100000;

CREATE TABLE pages (url String, title String, lang LowCardinality(String), words UInt32, topics Array(UInt32)) ENGINE = MergeTree ORDER BY url;
CREATE TABLE views (view_id UInt64, url String, visitor UInt64, agent String, country LowCardinality(String), ms UInt32) ENGINE = MergeTree ORDER BY view_id;
CREATE TABLE countries (country String, continent String) ENGINE = MergeTree ORDER BY country;

INSERT INTO pages SELECT concat('https://site.example/p/', toString(intHash32(number))), repeat(hex(intHash64(number)), 1 + number % 5), ['en', 'de', 'fr'][number % 3 + 1], intHash64(number) % 3000, range(toUInt32(number % 9)) FROM numbers(intDiv({views:UInt64}, 4));
INSERT INTO views SELECT number, concat('https://site.example/p/', toString(intHash32(intHash64(number) % intDiv({views:UInt64}, 4)))), intHash64(number + 1) % intDiv({views:UInt64}, 10), concat('Browser/', toString(intHash64(number + 2) % 300), ' (platform; like others)'), concat('C', toString(intHash64(number + 3) % 150)), intHash64(number + 4) % 9000 FROM numbers({views:UInt64});
INSERT INTO countries SELECT concat('C', toString(number)), concat('continent ', toString(number % 6)) FROM numbers(150);

-- name: scan__strings
SELECT max(url), max(agent) FROM views;
-- name: scan__like
SELECT count() FROM views WHERE url LIKE '%777%' AND lower(agent) != 'x';
-- name: scan__arrays
SELECT count() FROM pages WHERE has(topics, 5);
-- name: titles__hash
SELECT max(p.title), sum(v.ms) FROM views AS v JOIN pages AS p ON v.url = p.url;
-- name: titles__swapped
SELECT max(p.title), max(v.agent) FROM pages AS p JOIN views AS v ON v.url = p.url;
-- name: titles__parallel
SELECT max(p.title), sum(v.ms) FROM views AS v JOIN pages AS p ON v.url = p.url SETTINGS join_algorithm = 'parallel_hash';
-- name: titles__grace
SELECT max(p.title), sum(v.ms) FROM views AS v JOIN pages AS p ON v.url = p.url SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 4;
-- name: titles__sorting
SELECT max(p.title), sum(v.ms) FROM views AS v JOIN pages AS p ON v.url = p.url SETTINGS join_algorithm = 'full_sorting_merge';
-- name: titles__partial
SELECT max(p.title), sum(v.ms) FROM views AS v JOIN pages AS p ON v.url = p.url SETTINGS join_algorithm = 'partial_merge';
-- name: titles__any
SELECT max(p.title), sum(arraySum(p.topics)) FROM views AS v ANY LEFT JOIN pages AS p ON v.url = p.url;
-- name: long__in
SELECT sum(ms) FROM views WHERE url IN (SELECT url FROM pages WHERE words > 600);
-- name: long__join
SELECT sum(ms) FROM views AS v JOIN pages AS p ON v.url = p.url WHERE words > 600;
-- name: continents__join_first
SELECT continent, sum(ms) FROM views AS v JOIN countries AS c ON v.country = c.country GROUP BY continent;
-- name: continents__group_first
SELECT continent, sum(s) FROM (SELECT country, sum(ms) AS s FROM views GROUP BY country) AS v JOIN countries AS c ON v.country = c.country GROUP BY continent;
-- name: top__urls
SELECT url, count() AS n, avg(ms) FROM views GROUP BY url ORDER BY n DESC LIMIT 5;
-- name: top__agents
SELECT agent, count() AS n FROM views GROUP BY agent ORDER BY n DESC LIMIT 5;
-- name: top__pairs
SELECT visitor, agent, count() AS n FROM views GROUP BY visitor, agent ORDER BY n DESC LIMIT 5;
-- name: top__uniq
SELECT agent, uniq(visitor) AS n FROM views GROUP BY agent ORDER BY n DESC LIMIT 5;
-- name: top__uniq_exact
SELECT country, uniqExact(url) AS n FROM views GROUP BY country ORDER BY n DESC LIMIT 5;
-- name: top__paths
SELECT visitor, groupArray(url) AS path FROM views GROUP BY visitor FORMAT Null;
-- name: top__distinct
SELECT count() FROM (SELECT DISTINCT url FROM views);
-- name: top__sorted
SELECT url, agent FROM views ORDER BY ms FORMAT Null;
