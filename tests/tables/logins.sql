CREATE TABLE default.users (`id` UInt32, `name` String, `signup` Date32, `age` Nullable(UInt8), `number` UInt64, `from` String, `имя поля` String) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS index_granularity = 8192
CREATE TABLE default.logins (`user_id` UInt32, `at` DateTime, `ip` IPv4, `ok` Bool, `props` String, sign Int8, ver UInt32) ENGINE = VersionedCollapsingMergeTree(sign, ver) PARTITION BY (toMonday(at), ok) PRIMARY KEY user_id ORDER BY (user_id, at)
-- query
SELECT u.id, u.`имя поля`, u.number FROM users u FINAL LEFT JOIN (SELECT user_id, max(at) AS last FROM default.logins WHERE ok = true AND JSONExtractString(props, 'app') = 'ios' AND toHour(at) BETWEEN 9 AND 17 GROUP BY user_id HAVING count() > 1) l ON l.user_id = u.id
WHERE l.user_id = 0 AND u.age BETWEEN 18 AND 65 AND dateDiff('day', u.signup, today()) < 90 AND startsWith(u.name, 'A')
