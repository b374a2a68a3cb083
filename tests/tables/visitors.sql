CREATE TABLE pageviews (visitor_id UInt64, day Date, page String, ms UInt32) ENGINE=MergeTree ORDER BY (day, visitor_id);
CREATE TABLE clicks (visitor_id UInt64, day Date, button Enum16('a'=1,'b, c'=2,'it\'s'=300)) ENGINE=MergeTree ORDER BY (day, visitor_id);
CREATE TABLE visitors (visitor_id UInt64, tags Array(UInt16), email Nullable(String)) ENGINE=MergeTree ORDER BY visitor_id;
-- query
SELECT day, uniq(visitor_id) FROM pageviews JOIN clicks USING (visitor_id, day) JOIN visitors USING visitor_id
WHERE day > today() - 14 AND button != 'it\'s' AND hasAny(tags, [3,4]) AND email IS NOT NULL AND email NOT LIKE '%@test.com' AND ms % 2 = 0 AND page <> '' GROUP BY day
