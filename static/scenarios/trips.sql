-- Trips and the stations where they end: what keys, aggregate states, threads and a join do to a GROUP BY.
SET param_trips = 48; -- slider: Trips, 1..10000000
SET param_stations = 5; -- slider: Stations, 1..1000000
SET param_hourly = 12; -- slider: Trips per hour, 1..100000

-- While the tables are small, the playground shrinks ClickHouse's fixed sizes so that a few groups split and spill.
-- teaching: group_by_two_level_threshold = 8, group_by_two_level_threshold_bytes = 4096, joinscope_sub_tables = 4
-- teaching: enable_adaptive_aggregator = 0, adaptive_aggregator_freeze_threshold = 4
-- teaching: joinscope_initial_cells = 8, joinscope_block_rows = 4, joinscope_arena_chunk_bytes = 128
-- teaching: joinscope_column_padding_bytes = 0, joinscope_file_buffer_bytes = 16
-- teaching: query_plan_join_swap_table = 0, enable_join_runtime_filters = 0, enable_join_fixed_hash_table_conversion = 0

CREATE TABLE stations (code String, title String) ENGINE = MergeTree ORDER BY code;
CREATE TABLE trips (id UInt64, hour UInt32, station String, train String, late Int16) ENGINE = MergeTree ORDER BY id;

INSERT INTO stations
SELECT concat(['Ash', 'Elm', 'Fir', 'Oak', 'Yew', 'Bay', 'Fig', 'Box'][number % 8 + 1],
              if(number < 8, '', toString(intDiv(number, 8)))) AS code,
       concat(code, ' Central') AS title
FROM numbers({stations:UInt64});

-- Each train makes about four trips.
INSERT INTO trips
WITH intHash64(number * 3) % {stations:UInt64} AS stop
SELECT number + 1 AS id,
       intDiv(number, {hourly:UInt64}) AS hour,
       concat(['Ash', 'Elm', 'Fir', 'Oak', 'Yew', 'Bay', 'Fig', 'Box'][stop % 8 + 1],
              if(stop < 8, '', toString(intDiv(stop, 8)))) AS station,
       concat('T', toString(intHash64(number * 3 + 1) % (intDiv({trips:UInt64}, 4) + 1))) AS train,
       intHash64(number * 3 + 2) % 20 AS late
FROM numbers({trips:UInt64});

-- name: few_keys
SELECT station, count(), avg(late)
FROM trips
GROUP BY station;

-- name: more_keys
SELECT station, hour, count(), avg(late)
FROM trips
GROUP BY station, hour;

-- name: uniqExact_keeps_each_value
SELECT station, avg(late),
  uniqExact(train)
FROM trips
GROUP BY station;

-- name: uniq_keeps_a_sample
SELECT station, avg(late), uniq(train)
FROM trips
GROUP BY station;

-- name: groupArray_keeps_every_row
SELECT station, avg(late),
  length(groupArray(train))
FROM trips
GROUP BY station;

-- name: spill_to_disk
SELECT station, hour, avg(late)
FROM trips
GROUP BY station, hour
SETTINGS
max_bytes_before_external_group_by = 2048;

-- name: frozen_tables_of_26.12
SELECT station, hour, avg(late)
FROM trips
GROUP BY station, hour
SETTINGS enable_adaptive_aggregator = 1;

-- name: join_then_group
SELECT title, avg(late)
FROM trips
JOIN stations ON code = station
GROUP BY title;

-- name: group_then_join
SELECT title, late
FROM (SELECT station, avg(late) AS late
      FROM trips
      GROUP BY station) AS summary
JOIN stations ON code = station;
