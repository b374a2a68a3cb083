-- The rules about memory limits. speed.sql explains the comments.
-- production: rows = 100000000
SET param_rows = 40000;

CREATE TABLE visits (visit_id UInt64, page String) ENGINE = MergeTree ORDER BY visit_id;
CREATE TABLE even_clicks (visit_id UInt64, target String) ENGINE = MergeTree ORDER BY tuple();
CREATE TABLE skewed_clicks (visit_id UInt64, target String) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO visits SELECT number * 3, repeat(hex(intHash64(number)), 4) FROM numbers({rows:UInt64});
INSERT INTO even_clicks SELECT intHash64(number) % {rows:UInt64} * 3, repeat(hex(intHash64(number)), 3) FROM numbers({rows:UInt64});
INSERT INTO skewed_clicks SELECT if(number % 5 < 3, 0, number * 3), repeat(hex(intHash64(number)), 3) FROM numbers({rows:UInt64});

-- 26.12 spills by itself, at half of the limit.
-- finds 24.8: will-not-fit
-- spares 26.12: will-not-fit
-- spares: hot-key
SELECT max(concat(v.page, c.target)) FROM visits AS v LEFT JOIN even_clicks AS c USING (visit_id)
SETTINGS join_algorithm = 'hash', max_memory_usage = 2000000000;

-- spares: will-not-fit, hot-key
SELECT max(concat(v.page, c.target)) FROM visits AS v LEFT JOIN even_clicks AS c USING (visit_id) SETTINGS max_memory_usage = 60000000000;

-- finds: will-not-fit
SELECT v.page, c.target FROM visits AS v JOIN even_clicks AS c USING (visit_id) SETTINGS max_bytes_in_join = 1000000000 FORMAT TabSeparated;

-- finds 24.8: will-not-fit
SELECT page, count() FROM visits GROUP BY page SETTINGS max_memory_usage = 2000000000;

-- Less than the blocks in flight.
-- reports: will-not-fit
SELECT max(concat(v.page, c.target)) FROM visits AS v LEFT JOIN even_clicks AS c USING (visit_id) SETTINGS max_memory_usage = 3000000;

-- finds: hot-key
SELECT max(concat(v.page, c.target)) FROM visits AS v LEFT JOIN skewed_clicks AS c USING (visit_id)
SETTINGS join_algorithm = 'grace_hash', max_bytes_in_join = 500000000, max_memory_usage = 2000000000;

-- The hot key is on the side that streams.
-- spares 24.8: hot-key
SELECT max(concat(v.page, c.target)) FROM skewed_clicks AS c LEFT JOIN visits AS v USING (visit_id)
SETTINGS join_algorithm = 'grace_hash', max_bytes_in_join = 500000000, max_memory_usage = 2000000000;

-- It fits with room to spare.
-- spares: hot-key
SELECT max(concat(v.page, c.target)) FROM visits AS v LEFT JOIN skewed_clicks AS c USING (visit_id);
