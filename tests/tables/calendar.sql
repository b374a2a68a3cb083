CREATE TABLE daily_stats (date Date, campaign_id UInt32, country_code FixedString(2), clicks SimpleAggregateFunction(sum, UInt64), visitors AggregateFunction(1, uniq, UInt64)) ENGINE = AggregatingMergeTree ORDER BY (date, campaign_id, country_code);
CREATE TABLE calendar (date Date, is_holiday Bool) ENGINE = MergeTree ORDER BY date;
CREATE TABLE campaigns (id UInt32, name String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE countries (code FixedString(2), name String) ENGINE = Join(ANY, LEFT, code);

-- query
SELECT k.name, sum(clicks), uniqMerge(visitors)
FROM daily_stats AS d, calendar AS c, campaigns AS m, countries AS k
WHERE c.date = d.date AND m.id = d.campaign_id AND k.code = d.country_code
  AND d.date >= '2025-01-01' AND d.date <= '2025-03-31' AND NOT c.is_holiday AND d.country_code IN ('US', 'CA') AND m.name ILIKE 'spring%'
GROUP BY k.name
