-- GROUP BY queries whose peak memory docs/memory.md compares with ClickHouse's.
SET param_n = 3000000;
CREATE TABLE t (id UInt64, k32 UInt32, user UInt64, url String, lc LowCardinality(String), day Date, v Int32, n Nullable(UInt32)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t SELECT number, intHash64(number) % 10000, intHash64(intHash64(number+1) % 500000), concat('https://example.org/page/', toString(intHash64(number+2) % 300000)), concat('c', toString(intHash64(number+4) % 50)), toDate('2020-01-01') + intHash64(number+3) % 365, intHash64(number+5) % 1000, if(number % 10 = 0, NULL, intHash64(number+6) % 800000) FROM numbers({n:UInt64});
-- name: unique_count
SELECT count(), sum(c) FROM (SELECT intHash64(id) k, count() c FROM t GROUP BY k);
-- name: unique_sum
SELECT count(), sum(c), sum(a) FROM (SELECT intHash64(id) k, sum(v) c, avg(v) a FROM t GROUP BY k);
-- name: user_sum
SELECT count(), sum(c), sum(a) FROM (SELECT user, sum(v) c, max(v) a FROM t GROUP BY user);
-- name: url_count
SELECT count(), sum(c), max(url) FROM (SELECT url, count() c FROM t GROUP BY url);
-- name: two_keys
SELECT count(), sum(c) FROM (SELECT user, day, avg(v) c FROM t GROUP BY user, day);
-- name: serialized
SELECT count(), sum(c) FROM (SELECT url, day, sum(v) c FROM t GROUP BY url, day);
-- name: nullable
SELECT count(), sum(c) FROM (SELECT n, sum(v) c FROM t GROUP BY n);
-- name: uniq_exact
SELECT count(), sum(c) FROM (SELECT k32, uniqExact(user) c FROM t GROUP BY k32);
-- name: uniq_exact_str
SELECT count(), sum(c) FROM (SELECT day, uniqExact(url) c FROM t GROUP BY day);
-- name: uniq_exact_all
SELECT uniqExact(id), count() FROM t;
-- name: uniq
SELECT count(), sum(c) FROM (SELECT k32, uniq(user) c FROM t GROUP BY k32);
-- name: uniq_exact_many
SELECT count(), sum(c) FROM (SELECT user, uniqExact(v) c FROM t GROUP BY user);
-- name: group_array
SELECT count(), sum(arraySum(c)) FROM (SELECT k32, groupArray(user) c FROM t GROUP BY k32);
-- name: group_array_str
SELECT count(), max(c[1]) FROM (SELECT k32, groupArray(url) c FROM t GROUP BY k32);
-- name: arg_max
SELECT count(), max(c) FROM (SELECT user, argMax(url, id) c FROM t GROUP BY user);
-- name: quantile
SELECT count(), sum(c) FROM (SELECT k32, quantileExact(user) c FROM t GROUP BY k32);
-- name: distinct
SELECT count() FROM (SELECT DISTINCT user, day FROM t);
-- name: spill_sum
SELECT count(), sum(c) FROM (SELECT url, day, sum(v) c FROM t GROUP BY url, day) SETTINGS max_bytes_before_external_group_by = 60000000;
-- name: spill_uniq
SELECT count(), sum(c) FROM (SELECT k32, uniqExact(user) c FROM t GROUP BY k32) SETTINGS max_bytes_before_external_group_by = 40000000;
