CREATE TABLE app.events ON CLUSTER main AS app.events_local ENGINE = Distributed('main', 'app', 'events_local', cityHash64(session_id));
CREATE TABLE app.events_local
(
    `event_id` UUID,
    `session_id` String,
    `event_type` LowCardinality(String),
    `url` String,
    `properties` Map(String, String),
    `ts` DateTime('UTC')
)
ENGINE = ReplicatedMergeTree('/ch/{shard}/events', '{replica}')
PARTITION BY toDate(ts)
ORDER BY (event_type, ts);
CREATE TABLE app.sessions (`session_id` String, `user_id` UUID, `device` Nullable(String), `started_at` DateTime) ENGINE = MergeTree ORDER BY (user_id, started_at);
CREATE TABLE app.users (`user_id` UUID, `email` String, `roles` Array(String), `deleted_at` Nullable(DateTime)) ENGINE = MergeTree ORDER BY user_id;

-- query
WITH now() - INTERVAL 7 DAY AS since,
     recent AS (SELECT * FROM events WHERE ts >= since AND url LIKE '%/checkout%' AND event_type != 'ping')
SELECT u.email, count() AS n
FROM recent AS e
INNER JOIN sessions AS s USING (session_id)
INNER JOIN users AS u ON u.user_id = s.user_id
WHERE has(u.roles, 'admin') AND u.deleted_at IS NULL AND e.properties['plan'] = 'pro'
GROUP BY u.email
