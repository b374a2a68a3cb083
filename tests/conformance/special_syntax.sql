-- The forms of standard SQL that have keywords inside.
SELECT DATE '2024-02-29' + INTERVAL 1 YEAR, TIMESTAMP '2024-01-31 10:00:00' - INTERVAL '2' HOUR, DATE '2024-01-31' + INTERVAL '1 month';
SELECT toDate('2024-01-01') + INTERVAL number + 1 days, toDate('2024-01-01') - INTERVAL (number * 2) WEEK, toDate('2024-01-01') + INTERVAL -number qq FROM numbers(2);
SELECT toDateTime('2024-01-01 00:00:00') + INTERVAL '1 day 2 hours 3 minutes', INTERVAL 5 SQL_TSI_DAY + DATE '2024-01-01';
SELECT number AS interval, interval + 1, interval - 1 day FROM numbers(1);
SELECT number AS interval, interval * 2 AS twice, interval FROM numbers(2) ORDER BY interval DESC;
WITH toDateTime('2024-03-10 11:12:13') AS t SELECT EXTRACT(YEAR FROM t), extract(quarter FROM t), EXTRACT(MONTH FROM t), EXTRACT(WEEK FROM t), EXTRACT(DAY FROM t), EXTRACT(HOUR FROM t), EXTRACT(MINUTE FROM t), EXTRACT(SECOND FROM t), EXTRACT(EPOCH FROM t), EXTRACT(DOW FROM t), EXTRACT(DOY FROM t);
WITH DATE '2024-01-31' AS d SELECT dateDiff(day, d, d + 40), DATE_DIFF('month', d, d + 40), TIMESTAMPDIFF(HOUR, d, d + 1), dateAdd(MONTH, 1, d), DATE_SUB(toDate(d), INTERVAL 1 DAY), timestamp_sub(year, 1, d);
SELECT TRIM(BOTH 'xy' FROM 'xyaxx'), trim(LEADING '0' FROM '0070'), trim(TRAILING '0' FROM '0070'), trim(' a '), LTRIM(' a '), rtrim(' a ');
SELECT SUBSTRING('abcdef' FROM 2 FOR 3), substring('abcdef' FROM 5), substring('abcdef', 2, 1), POSITION('c' IN 'ab' || 'cd'), position('abcd', 'd');
SELECT 'Abc' LIKE 'a%', 'Abc' ILIKE 'a%', 'Abc' NOT LIKE '_bc', 'Abc' NOT ILIKE '%D', 'Abc' REGEXP '^A.c$', 'what?' LIKE '%?';
SELECT NULL IS DISTINCT FROM 1, 1 IS NOT DISTINCT FROM 1, 1 IS TRUE, NULL IS NOT FALSE, (1,);
SELECT CAST('1' AS UInt8), CAST(1.9, 'Int8'), '2024-01-01'::Date, -1::Int8;
SELECT 0b101, 1 AS 7d, 7d + 1, 1e3, 1_000;
SELECT INTERVAL 1 FORTNIGHT;
SELECT INTERVAL '1 fortnight';
SELECT EXTRACT(FORTNIGHT FROM now());
