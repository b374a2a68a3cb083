-- click-through rates, and how joining impressions to clicks quietly counts some rows twice

create table campaigns (
  id UInt16,
  name String,
  channel LowCardinality(String),
  daily_budget Float64
) engine = Memory;

insert into campaigns values
  (1, 'Spring Sale', 'search', 250), (2, 'Free Shipping', 'social', 120.5),
  (3, 'Editor''s Picks', 'display', 80), (4, 'Back to School', 'search', 310.25),
  (5, 'Win-back', 'email', 15), (6, 'Not Launched', 'social', 0);

create table impressions engine = MergeTree order by (campaign_id, ts) as
select
  number impression_id,
  toUInt16(1 + intHash64(number) % 5) campaign_id,
  toUInt32(cityHash64(number) % 9000) user_id,
  toDateTime('2024-03-04 00:00:00') + interval number * 3 second ts,
  concat('https://site', toString(number % 4), '.example/page/', toString(number % 50), '?slot=', if(number % 3 = 0, 'top', 'side')) url
from numbers(180000);

create table clicks (
  impression_id UInt64,
  clicked_at DateTime,
  cost_micros UInt32 codec(T64, ZSTD),
) engine = MergeTree() order by impression_id;

-- some people click twice
insert into clicks
select impression_id, addSeconds(ts, 2 + impression_id % 40 + n * 5), 50000 + impression_id % 977 * 100
from impressions
array join range(if(impression_id % 7 = 0, 2, 1)) as n
where cityHash64(impression_id, 1) % 100 < 1 + campaign_id;

-- name: naive_left_join
select i.campaign_id, count(*) shown, countIf(c.cost_micros > 0) clicked, round(100 * clicked / shown, 3) ctr
from impressions i left join clicks c on c.impression_id = i.impression_id
group by 1 order by 1;

-- name: any_left_join
select i.campaign_id, count(*) shown, countIf(c.cost_micros > 0) clicked, round(100 * clicked / shown, 3) ctr
from impressions i any left join clicks c on c.impression_id = i.impression_id
group by 1 order by 1;

-- name: no_join_at_all
select campaign_id, count() shown, countIf(impression_id in (select impression_id from clicks)) clicked
from impressions group by campaign_id order by campaign_id format TSV;

-- name: three_tables
select ca.name campaign, upper(ca.channel) ch, count(distinct i.user_id) people,
       uniqExact(i.user_id, toDate(i.ts)) people_days,
       round(sum(cl.cost_micros) / 1e6, 2) spend,
       max(dateDiff('second', i.ts, cl.clicked_at)) slowest
from clicks cl
join impressions i on i.impression_id = cl.impression_id
join campaigns ca on ca.id = i.campaign_id
group by campaign, ch
order by spend desc
format JSONEachRow;

-- name: union_all_instead
select day, sum(shown) impressions_total, sum(clicked) clicks_total
from (
  select toStartOfDay(ts) day, 1 shown, 0 clicked from impressions
  union all
  select toStartOfDay(clicked_at), 0, 1 from clicks
)
group by day order by day;

-- name: semi_join_by_site
select domain(url) site, extractURLParameter(url, 'slot') slot, count() n, uniq(user_id) users, uniq(user_id, campaign_id) pairs
from impressions left semi join clicks using impression_id
where url like '%/page/1%'
group by site, slot order by site, slot;

-- name: idle_campaigns
select name, daily_budget from campaigns
where id not in (select distinct campaign_id from impressions) order by name;
