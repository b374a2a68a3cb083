-- Leaderboards for an online game: what ANY, ALL, SEMI and ANTI return when keys repeat,
-- and whether to rank before or after the join.

Create Table players (player_id UInt32, nick String, guild_id Nullable(UInt16), badges Array(LowCardinality(String))) Engine = MergeTree Order By player_id;
Create Table guilds (guild_id UInt16, guild String, motto String Default '') Engine = Memory;
Create Table scores (match_id UInt32, player_id UInt32, arena Enum('dunes' = 1, 'harbour' = 2, 'summit' = 3), points UInt32, played DateTime) Engine = MergeTree Order By (arena, played);
Create Table scores_today As scores;

Insert Into guilds (guild_id, guild) Values (1, 'Night Owls'), (2, 'Iron Ferns'), (3, 'Żółte Żaby'), (9, 'Empty Hall');

Insert Into players
Select number, concat(['red', 'blue', 'grey'][number % 3 + 1], '_', ['fox', 'crab', 'moth', 'yak'][number % 4 + 1], toString(number)),
       nullIf(number % 5, 0), arrayMap(i -> concat('b', toString(i)), range(number % 4))
From numbers(1, 5000);

Insert Into scores
Select intDiv(number, 4), 1 + cityHash64(number) % 4800, 1 + intDiv(number, 4) % 3, bitAnd(intHash64(number), 65535),
       toDateTime('2024-11-01 00:00:00') + intDiv(number, 4) * 30
From numbers(100000);

Insert Into scores_today Select * From scores Where toYYYYMMDD(played) = 20241109;

-- name: strictness_side_by_side
Select * From (
    Select 'all' As kind, count() As n From players All Inner Join scores_today Using (player_id)
    Union All
    Select 'any', count() From players Any Inner Join scores_today Using (player_id)
    Union All
    Select 'left', count() From players Left Join scores_today Using (player_id)
    Union All
    Select 'semi', count() From players Left Semi Join scores_today Using (player_id)
    Union All
    Select 'anti', count() From players Left Anti Join scores_today Using (player_id)
) Order By kind
Format Pretty;

-- name: join_then_rank
Select arena, nick, points
From scores s Join players p On p.player_id = s.player_id
Order By arena, points Desc, s.player_id
Limit 3 By arena;

-- name: rank_then_join
Select arena, place, nick, points
From players p
Join (
    Select arena, player_id, points, row_number() Over (Partition By arena Order By points Desc, player_id) As place From scores
) top3 On p.player_id = top3.player_id
Where place <= 3
Order By arena, place;

-- name: null_keys_never_match
Select if(g.guild = '', '(no guild)', g.guild) As team, lengthUTF8(team) As letters, count() As members,
       sum(length(badges)) As badge_count, countIf(hasAny(badges, ['b2', 'b7'])) As veterans, any(g.guild_id) As id
From players p Left Join guilds g On p.guild_id = g.guild_id
Group By team Order By members Desc, team;

-- name: guild_totals
Select guild, sum(total) As guild_points, round(100 * guild_points / sum(guild_points) Over (), 1) As pct,
       rank() Over (Order By guild_points Desc) As place
From (Select player_id, sum(points) As total From scores Group By player_id) t
Join players p On p.player_id = t.player_id
Join guilds g On g.guild_id = p.guild_id
Group By guild Order By place;

-- name: rivals_self_join
Select a.player_id As one, b.player_id As other, count() As met
From scores a Join scores b On a.match_id = b.match_id
Where a.player_id < b.player_id
Group By one, other Order By met Desc, one, other Limit 5;

-- name: winners_by_tuple_in
Select extract(nick, '_([a-z]+)') As animal, count() As wins, toStartOfMinute(min(played)) As first_win,
       max(toUInt32OrZero(replaceRegexpAll(nick, '[^0-9]', ''))) As highest_id
From scores_today Join players Using (player_id)
Where (match_id, points) In (Select match_id, max(points) From scores_today Group By match_id)
Group By animal Order By animal
Format JSONEachRow;

Truncate scores_today;
