-- Forum threads and replies: five ways to ask which threads got an accepted answer,
-- and a few reports on who writes them.

CREATE TABLE `members` (`Id` Int32, `DisplayName` String, `Reputation` Int32, `Location` Nullable(String)) ENGINE = MergeTree ORDER BY `Id`;

CREATE TABLE `threads`
(
	`Id` Int32 CODEC(Delta(4), ZSTD(1)),
	`AuthorId` Int32,
	`Title` String,
	`Tags` String, -- pipe-separated
	`CreationDate` DateTime
)
ENGINE = MergeTree
ORDER BY (toDate(CreationDate), Id);

CREATE TABLE `replies` (`Id` UInt32, `ThreadId` Int32, `AuthorId` Int32, `Score` Int16, `Accepted` Bool, `Body` String) ENGINE = MergeTree ORDER BY tuple();

INSERT INTO members SELECT number, format('member_{}', toString(number)), intHash32(number) % 5000, nullIf(['north', 'south', '  East ', ''][1 + number % 4], '') FROM numbers(1, 3000);

WITH ['How to', 'Why does', 'When should I'] AS openers, ['join', 'sort', 'index', 'backup', 'cache'] AS topics
INSERT INTO threads
SELECT
	number,
	1 + cityHash64(number) % 3000,
	concat(openers[1 + number % 3], ' ', topics[1 + number % 5], ' #', number::String, '?'),
	concat('|', topics[1 + number % 5], '|', topics[1 + intDiv(number, 5) % 5], '|'),
	toDateTime('2023-01-01 08:00:00') + toIntervalHour(number % 8000)
FROM numbers(1, 25000);

INSERT INTO replies
SELECT number, 1 + intHash64(number) % 22000, 1 + cityHash64('a', number) % 3000, CAST(number % 23 AS Int16) - 3, number % 9 = 0, repeat('text ', 1 + number % 20)
FROM numbers(90000);

-- name: join_and_distinct
SELECT COUNT(DISTINCT t.Id) FROM threads t INNER JOIN replies r ON r.ThreadId = t.Id WHERE r.Accepted AND t.Title ILIKE 'how to%';

-- name: in_subquery
SELECT COUNT(*) FROM threads WHERE Title ILIKE 'how to%' AND Id IN (SELECT ThreadId FROM replies WHERE Accepted = true);

-- name: correlated_exists
SELECT COUNT(*) FROM threads t WHERE Title ILIKE 'how to%' AND EXISTS (SELECT 1 FROM replies r WHERE r.ThreadId = t.Id AND r.Accepted);

-- name: distinct_right_side
WITH solved AS (SELECT DISTINCT ThreadId FROM replies WHERE Accepted)
SELECT COUNT(*) FROM threads JOIN solved ON threads.Id = solved.ThreadId WHERE startsWith(lower(Title), 'how to');

-- name: semi_join
SELECT COUNT(*) FROM threads t SEMI LEFT JOIN replies r ON r.ThreadId = t.Id AND r.Accepted WHERE positionCaseInsensitive(Title, 'how to') = 1;

-- name: best_reply_per_thread
SELECT t.Id, substring(t.Title, 1, 20) AS Teaser, m.DisplayName, best.Score, length(best.Body) AS Chars
FROM
(
	SELECT *, ROW_NUMBER() OVER (PARTITION BY ThreadId ORDER BY Score DESC, Id) AS rn
	FROM replies
	WHERE ThreadId <= 8
) AS best
JOIN threads AS t ON t.Id = best.ThreadId
JOIN members AS m ON m.Id = best.AuthorId
WHERE rn = 1
ORDER BY t.Id;

-- name: replies_per_tag
SELECT arrayJoin(arrayDistinct(arrayFilter(x -> notEmpty(x), splitByChar('|', Tags)))) AS Tag, sum(n) AS Replies, countIf(n = 0) AS Unanswered
FROM threads
LEFT OUTER JOIN (SELECT ThreadId, count() AS n FROM replies GROUP BY ThreadId) AS c ON c.ThreadId = threads.Id
GROUP BY Tag
ORDER BY Replies DESC, Tag;

-- name: answered_themselves
SELECT
	lower(trim(ifNull(m.Location, 'n/a'))) AS Region,
	toStartOfQuarter(t.CreationDate) AS Quarter,
	arraySlice(arraySort(groupArray(t.Id)), 1, 3) AS Examples,
	length(groupArrayIf(r.Id, r.Score > 10)) AS WellReceived
FROM replies r
JOIN threads t ON (r.ThreadId = t.Id) AND (r.AuthorId = t.AuthorId)
JOIN members m ON m.Id = t.AuthorId
GROUP BY ALL
ORDER BY Region, Quarter;

-- name: above_average_authors
SELECT replaceAll(DisplayName, '_', ' ') AS Who, Reputation, count() AS Threads
FROM threads, members
WHERE threads.AuthorId = members.Id AND Reputation > (SELECT avg(Reputation) FROM members)
GROUP BY Who, Reputation
ORDER BY Threads DESC, Who
LIMIT 5 OFFSET 2;
