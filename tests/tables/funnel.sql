CREATE TABLE hits (UserID UInt64, Event String, EventDate Date, SiteID UInt32, Cost Decimal(9, 4)) ENGINE = MergeTree PARTITION BY toYYYYMM(EventDate) ORDER BY (SiteID, EventDate);
CREATE TABLE banned (UserID UInt64, Reason String) ENGINE = MergeTree ORDER BY tuple();
CREATE DICTIONARY ref.sites (`id` UInt64, `topic` String DEFAULT 'none') PRIMARY KEY id SOURCE(MYSQL(HOST 'db' USER 'u' PASSWORD '[HIDDEN]' TABLE 'sites')) LIFETIME(MIN 0 MAX 300) LAYOUT(HASHED())
CREATE VIEW purchases (`UserID` UInt64, `Cost` Decimal(9, 4)) AS SELECT UserID, Cost FROM hits WHERE Event = 'buy' AND Cost BETWEEN 10 AND 20

-- query
SELECT dictGet('ref.sites', 'topic', toUInt64(v.SiteID)) AS topic, uniq(v.UserID), sum(p.Cost)
FROM (SELECT UserID, SiteID FROM hits WHERE Event IN ('view', 'buy') AND EventDate BETWEEN today() - 30 AND yesterday()) AS v
LEFT JOIN purchases AS p ON p.UserID = v.UserID
WHERE v.UserID NOT IN (SELECT UserID FROM banned WHERE lower(Reason) = 'spam') AND topic != 'adult'
GROUP BY topic
