-- What 24.8 refuses in a SELECT, and 26.12 runs.
CREATE TABLE t (a UInt8) ENGINE = MergeTree ORDER BY a;
INSERT INTO t VALUES (1), (2);
SELECT a FROM t AS x WHERE EXISTS (SELECT 1 FROM t AS y WHERE y.a = x.a);
SELECT (SELECT count() FROM t AS y WHERE y.a = x.a) FROM t AS x;
SELECT a FROM t WHERE EXISTS (SELECT 1 FROM t WHERE a = 2);
SELECT lag(a) OVER () FROM t;
SELECT cume_dist() OVER (ORDER BY a) FROM t;
SELECT lagInFrame(a) OVER (ORDER BY a) FROM t;
SELECT a FROM t WHERE 2 IN (a, 3);
SELECT count() FROM t JOIN (SELECT 1 AS a) USING a;
SELECT count() FROM t JOIN (SELECT 1 AS a) USING a SETTINGS joined_subquery_requires_alias = 0;
SELECT count() FROM (SELECT 1 AS a) JOIN t USING a;
SELECT count() FROM t, numbers(2);
SELECT count() FROM t JOIN t AS u ON t.a = u.a JOIN (SELECT 1 AS b) ON b = u.a;
SELECT count() FROM (SELECT [1, 2] AS arr) ARRAY JOIN arr;
SELECT count() FROM (SELECT [1, 2] AS arr) ARRAY JOIN arr JOIN t ON arr = a;
WITH v AS (SELECT 1 AS a) SELECT count() FROM t JOIN v USING a;
