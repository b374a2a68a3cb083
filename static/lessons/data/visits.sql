-- A site's pages, and visits to them. Each visitor comes about twice, and the first pages are the most popular.
SET param_visits = 24; -- slider: Visits, 1..10000000
SET param_pages = 4; -- slider: Pages, 1..100000
SET param_seed = 1;

-- While the tables are small, ClickHouse's fixed sizes are shrunk so that a few rows fill a figure.
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 128
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16, enable_adaptive_aggregator = 0
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE pages (page String, section String) ENGINE = MergeTree ORDER BY page;
CREATE TABLE visits (id UInt64, page String, visitor UInt64, seconds UInt32) ENGINE = MergeTree ORDER BY id;

-- Not numbers(), so that an estimate at a larger size keeps the same pages.
INSERT INTO pages
SELECT concat('/', toString(number + 1)), ['news', 'sport', 'food'][number % 3 + 1]
FROM (SELECT arrayJoin(range({pages:UInt64})) AS number);

INSERT INTO visits
WITH least(intHash64(number * 3 + {seed:UInt64}) % {pages:UInt64}, intHash64(number * 11) % ({pages:UInt64} * 2)) AS place
SELECT number + 1 AS id,
       concat('/', toString(place + 1)) AS page,
       1 + intHash64(number * 5 + {seed:UInt64}) % (intDiv({visits:UInt64}, 2) + 1) AS visitor,
       5 + place % 50 + intHash64(number * 7 + {seed:UInt64}) % 60 AS seconds
FROM numbers({visits:UInt64});
