-- Enriching sensor readings: a JOIN against a dictionary, plus ASOF JOIN for calibration offsets.

CREATE DATABASE iot;

CREATE TABLE iot.devices (
    device_id   UInt64,
    serial      FixedString(8),
    site        String,
    tags        Array(String),
    max_temp    Float32 DEFAULT 28
) ENGINE = MergeTree() PRIMARY KEY device_id;

CREATE TABLE iot.readings (
    device_id   UInt64                CODEC(Delta, ZSTD),
    ts          DateTime64(3, 'UTC')  CODEC(DoubleDelta, ZSTD),
    temperature Float64               CODEC(Gorilla, ZSTD),
    battery     Nullable(UInt8),      /* mains-powered devices send none */
    day         Date MATERIALIZED toDate(ts)
) ENGINE = MergeTree() ORDER BY (device_id, ts);

CREATE TABLE iot.calibrations (device_id UInt64, valid_from DateTime64(3, 'UTC'), correction Float64) ENGINE = Memory;

INSERT INTO iot.devices (device_id, serial, site, tags)
SELECT number,
       'SN' || leftPad(toString(number), 6, '0'),
       ['boiler-room', 'cold-store', 'roof', 'workshop'][number % 4 + 1],
       arrayFilter(t -> cityHash64(t, number) % 2 = 0, ['outdoor', 'critical', 'solar'])
FROM numbers(1, 200);

INSERT INTO iot.readings (device_id, ts, temperature, battery)
SELECT number % 200 + 1 AS id,
       toDateTime64('2024-06-01 00:00:00', 3, 'UTC') + toIntervalMinute(intDiv(number, 200) * 5),
       round(20 + 8 * sin(intDiv(number, 200) / 46) + (intHash32(number) % 200) / 100, 2),
       if(id % 5 = 0, NULL, 100 - intDiv(number, 2000))
FROM numbers(160000);

INSERT INTO iot.calibrations
SELECT d.number + 1, toDateTime64('2024-05-31 12:00:00', 3, 'UTC') + toIntervalDay(k.number), (toInt32(d.number % 5) - 2) * 0.25 + k.number * 0.5
FROM numbers(200) AS d CROSS JOIN numbers(3) AS k;

CREATE DICTIONARY iot.devices_dict (
    device_id UInt64,
    site      String DEFAULT 'unknown',
    max_temp  Float32
)
PRIMARY KEY device_id
SOURCE(CLICKHOUSE(DB 'iot' TABLE 'devices'))
LIFETIME(MIN 0 MAX 300)
LAYOUT(HASHED());

-- name: plain_join
SELECT d.site, count() AS samples, round(avg(r.temperature), 2) AS mean, countIf(r.temperature > d.max_temp) AS too_hot
FROM iot.readings r JOIN iot.devices d ON d.device_id = r.device_id
GROUP BY d.site ORDER BY d.site;

-- name: dict_get
SELECT dictGet('iot.devices_dict', 'site', device_id) AS site, count() AS samples, round(avg(temperature), 2) AS mean,
       countIf(temperature > dictGetFloat32('iot.devices_dict', 'max_temp', device_id)) AS too_hot
FROM iot.readings
GROUP BY site ORDER BY site;

-- name: direct_join
SELECT d.site, min(r.temperature) AS lo, max(r.temperature) AS hi, minIf(r.battery, r.day = '2024-06-02') AS battery_on_day_two
FROM iot.readings r LEFT JOIN iot.devices_dict d ON d.device_id = r.device_id
GROUP BY d.site ORDER BY d.site
SETTINGS join_algorithm = 'direct';

-- name: prewhere_then_join
SELECT toStartOfHour(r.ts) AS hour, uniqExact(r.device_id) AS devices, round(avgIf(r.battery, isNotNull(r.battery)), 1) AS charge
FROM iot.readings r JOIN iot.devices d ON d.device_id = r.device_id
PREWHERE r.temperature > 29.5
WHERE has(d.tags, 'critical')
GROUP BY hour ORDER BY hour LIMIT 12;

-- name: asof_calibration
SELECT toStartOfInterval(r.ts, INTERVAL 12 HOUR) AS bucket,
       round(avg(r.temperature), 2) AS raw,
       round(avg(r.temperature + c.correction), 2) AS corrected
FROM iot.readings r
ASOF LEFT JOIN iot.calibrations c ON r.device_id = c.device_id AND r.ts >= c.valid_from
GROUP BY bucket ORDER BY bucket;

-- name: latest_by_self_join
SELECT r.device_id, r.ts, r.temperature
FROM iot.readings r
JOIN (SELECT device_id, max(ts) AS last_ts FROM iot.readings GROUP BY device_id) m
  ON r.device_id = m.device_id AND r.ts = m.last_ts
WHERE r.device_id BETWEEN 4 AND 6
ORDER BY r.device_id;

-- name: latest_by_argmax
SELECT d.serial, arrayStringConcat(arraySort(d.tags), '+') AS labels, l.*
FROM (
    SELECT device_id, toStartOfFifteenMinutes(max(ts)) AS seen, argMin(temperature, ts) AS first_temp,
           argMax(temperature, ts) AS last_temp, ifNull(toString(min(battery)), 'mains') AS power
    FROM iot.readings WHERE device_id IN (4, 5, 6) GROUP BY device_id
) l JOIN iot.devices d ON d.device_id = l.device_id
ORDER BY d.serial
FORMAT Vertical;

DROP DICTIONARY iot.devices_dict;
