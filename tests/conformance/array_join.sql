-- ARRAY JOIN and arrayJoin.
CREATE TABLE t (a UInt8, tags Array(String), sizes Array(UInt16)) ENGINE = MergeTree ORDER BY a;
INSERT INTO t VALUES (1, ['x', 'y'], [10, 20]), (2, [], []), (3, ['x'], [30]);
CREATE TABLE u (tag String, label String) ENGINE = MergeTree ORDER BY tag;
INSERT INTO u VALUES ('x', 'ex'), ('z', 'zed');

SELECT * FROM t ARRAY JOIN tags;
SELECT *, tag FROM t ARRAY JOIN tags AS tag;
SELECT a, t.tags, size FROM t LEFT ARRAY JOIN tags, arrayMap(x -> toNullable(x), sizes) AS size;
SELECT a, tags FROM t ARRAY JOIN tags AS tags WHERE tags = 'x';
SELECT a, tag, size FROM t ARRAY JOIN tags AS tag ARRAY JOIN sizes AS size;
SELECT a, k FROM t ARRAY JOIN [1, 2] AS k WHERE a > k;
SELECT a, label FROM t ARRAY JOIN tags AS tag LEFT JOIN u ON tag = u.tag;
SELECT a, label FROM t ARRAY JOIN tags AS each JOIN u ON each = u.tag;
SELECT a, size, label FROM t JOIN u ON tags[1] = tag ARRAY JOIN sizes AS size;
SELECT tag, sum(size) FROM t ARRAY JOIN tags AS tag, sizes AS size GROUP BY tag;
SELECT count() FROM t ARRAY JOIN tags;
WITH [7, 8] AS both SELECT a, k FROM t ARRAY JOIN both AS k;
WITH [7, 8] AS both SELECT a, both FROM t ARRAY JOIN both;
SELECT [a, 8] AS both, k FROM t ARRAY JOIN both AS k;
SELECT x, y FROM t ARRAY JOIN tags AS x, [1] AS y;
SELECT 1 FROM t ARRAY JOIN a;

SELECT arrayJoin([1, 2, 3]) AS k, k * 2;
SELECT arrayJoin(sizes), arrayJoin(sizes) + 1, arrayJoin([1, 2]) FROM t;
SELECT arrayJoin(arrayJoin([[1, 2], [], [3]]));
SELECT arrayJoin(tags) AS tag, count() FROM t WHERE tag != 'y' GROUP BY tag;
SELECT sum(arrayJoin(sizes)), count() FROM t;
SELECT arrayJoin([min(a), max(a)]) FROM t;
SELECT a FROM t WHERE arrayJoin(sizes) > 5;
SELECT a, arrayJoin(sizes) FROM t WHERE a > 1 ORDER BY a LIMIT 1;
SELECT arrayJoin(sizes) AS size FROM t ORDER BY size DESC LIMIT 2;
SELECT DISTINCT arrayJoin(tags) FROM t;
SELECT count() FROM (SELECT arrayJoin(tags) FROM t);
SELECT label FROM u WHERE tag IN (SELECT arrayJoin(tags) FROM t);
SELECT a, label FROM t JOIN u ON arrayJoin(tags) = u.tag;
SELECT count(), sum(k) FROM (SELECT arrayJoin(range(number + 100000)) AS k FROM numbers(3));
SELECT arrayJoin(1);
