-- States of aggregates as values, and the engine that merges them.
SELECT toTypeName(sumState(1)), toTypeName(sumStateIf(1, 1)), toTypeName(sumIfState(1, 1)), toTypeName(countState()), toTypeName(quantilesState(0.5, 0.9)(1)), toTypeName(medianState(1)), toTypeName(sumState(toNullable(1))), toTypeName(uniqState(toLowCardinality('a')));
SELECT toTypeName(sumMergeState(s)), sumMerge(s), sumMergeIf(s, 0), finalizeAggregation(sumMergeState(s)) FROM (SELECT sumState(number) AS s FROM numbers(9) GROUP BY number % 2);
SELECT quantileMerge(0.9)(s), quantilesMerge(0.1, 0.2)(s), quantileMerge(s) FROM (SELECT quantileState(0.2)(number) AS s FROM numbers(11));
SELECT countMerge(s), countIfMerge(s) FROM (SELECT countIfState(number > 2) AS s FROM numbers(11));
SELECT finalizeAggregation(initializeAggregation('maxState', number)), finalizeAggregation(sumState(NULL)) FROM numbers(2) GROUP BY number;
SELECT uniqMerge(s) OVER (ORDER BY k) FROM (SELECT number % 3 AS k, uniqState(number % 6) AS s FROM numbers(20) GROUP BY k);
SELECT sumMerge(s) FROM (SELECT sumIfState(1, 1) AS s);
SELECT avgMerge(s) FROM (SELECT sumState(1) AS s);
SELECT groupArrayMerge(s) FROM (SELECT groupArrayState(2)(number) AS s FROM numbers(11));
SELECT sumMerge(1);
SELECT s + 1 FROM (SELECT sumState(1) AS s);
SELECT finalizeAggregation(1);

CREATE TABLE a (
    k UInt8,
    c AggregateFunction(count, UInt64),
    av AggregateFunction(avg, Nullable(UInt64)),
    u AggregateFunction(uniq, String),
    ue AggregateFunction(uniqExact, String),
    am AggregateFunction(argMax, String, UInt64),
    q AggregateFunction(quantilesExact(0.1, 0.9), UInt64),
    g AggregateFunction(groupUniqArray, UInt8),
    si AggregateFunction(sumIf, UInt64, UInt8),
    sd AggregateFunction(stddevPop, UInt64),
    m SimpleAggregateFunction(max, UInt64),
    t SimpleAggregateFunction(sum, Decimal(38, 2)),
    l SimpleAggregateFunction(anyLast, Nullable(String))
) ENGINE = AggregatingMergeTree ORDER BY k;
DESCRIBE a;
SYSTEM STOP MERGES a;
CREATE VIEW states AS
SELECT number % 3 AS k, countState(), avgState(nullIf(number, 4)), uniqState(toString(number % 7)), uniqExactState(toString(number % 5)),
       argMaxState(toString(number), number), quantilesExactState(0.1, 0.9)(number), groupUniqArrayState(toUInt8(number % 2)),
       sumIfState(number, number > 8), stddevPopState(number), maxSimpleState(number), sum(toDecimal64(number, 2)), nullIf(toString(min(number)), '11'),
       intDiv(number, 10) AS batch
FROM numbers(20) GROUP BY k, batch;
INSERT INTO a SELECT * EXCEPT batch FROM states WHERE batch = 0;
INSERT INTO a SELECT * EXCEPT batch FROM states WHERE batch = 1;
INSERT INTO a (k) VALUES (9);
SELECT k, countMerge(c), avgMerge(av), uniqMerge(u), uniqExactMerge(ue), argMaxMerge(am), quantilesExactMerge(0.1, 0.9)(q), arraySort(groupUniqArrayMerge(g)), sumIfMerge(si), round(stddevPopMerge(sd), 6), max(m), sum(t) FROM a GROUP BY k;
SELECT k, finalizeAggregation(c), finalizeAggregation(av), finalizeAggregation(u), finalizeAggregation(am), finalizeAggregation(q), m, t, l FROM a FINAL;
SELECT n.number, countMerge(c) FROM numbers(5) AS n LEFT JOIN a ON a.k = n.number GROUP BY n.number;
SYSTEM START MERGES a;
OPTIMIZE TABLE a FINAL;
SELECT k, finalizeAggregation(ue), finalizeAggregation(si), m, t, l FROM a;
INSERT INTO a (k, u) SELECT 1, uniqState(1);
INSERT INTO a (k, u) SELECT 1, 1;

CREATE TABLE made ENGINE = AggregatingMergeTree ORDER BY k AS SELECT 1 AS k, minSimpleState(number + 5) AS least, sumState(number) AS total FROM numbers(3);
INSERT INTO made SELECT 1, 2, sumState(toUInt64(10));
SELECT k, least, finalizeAggregation(total) FROM made FINAL;
CREATE TABLE x (k UInt8, m SimpleAggregateFunction(max, UInt8), o String) ENGINE = AggregatingMergeTree ORDER BY k;
CREATE TABLE x (m SimpleAggregateFunction(sum, UInt8)) ORDER BY tuple();
CREATE TABLE x (m SimpleAggregateFunction(avg, Float64)) ORDER BY tuple();
CREATE TABLE x (m AggregateFunction(nosuch, Float64)) ORDER BY tuple();
CREATE TABLE x (m AggregateFunction(sum, Float64)) ORDER BY m;
