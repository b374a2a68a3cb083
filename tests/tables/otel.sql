CREATE TABLE otel.otel_traces
(
    `Timestamp` DateTime64(9) CODEC(Delta(8), ZSTD(1)),
    `TraceId` String CODEC(ZSTD(1)),
    `SpanId` String CODEC(ZSTD(1)),
    `ParentSpanId` String CODEC(ZSTD(1)),
    `ServiceName` LowCardinality(String) CODEC(ZSTD(1)),
    `SpanAttributes` Map(LowCardinality(String), String) CODEC(ZSTD(1)),
    `Duration` Int64 CODEC(ZSTD(1)),
    `StatusCode` LowCardinality(String) CODEC(ZSTD(1)),
    `Events.Timestamp` Array(DateTime64(9)) CODEC(ZSTD(1)),
    `Events.Attributes` Array(Map(LowCardinality(String), String)) CODEC(ZSTD(1)),
    INDEX idx_trace_id TraceId TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX idx_span_attr_key mapKeys(SpanAttributes) TYPE bloom_filter(0.01) GRANULARITY 1,
    INDEX idx_duration Duration TYPE minmax GRANULARITY 1
)
ENGINE = SharedMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}')
PARTITION BY toDate(Timestamp)
ORDER BY (ServiceName, toUnixTimestamp(Timestamp), TraceId)
TTL toDateTime(Timestamp) + toIntervalDay(3)
SETTINGS index_granularity = 8192, ttl_only_drop_parts = 1
CREATE TABLE otel.otel_logs (`Timestamp` DateTime64(9), `TraceId` String, `SeverityText` LowCardinality(String), `Body` String, INDEX idx_body Body TYPE tokenbf_v1(32768, 3, 0) GRANULARITY 1) ENGINE = MergeTree PARTITION BY toStartOfHour(Timestamp) ORDER BY (SeverityText, Timestamp)
-- query
SELECT t.ServiceName, count(), quantile(0.95)(t.Duration) FROM otel.otel_traces t GLOBAL JOIN otel.otel_logs l ON l.TraceId = t.TraceId
WHERE t.Timestamp > now64() - toIntervalHour(1) AND l.Timestamp >= toStartOfDay(now()) AND t.Duration / 1e6 > 500 AND t.ParentSpanId = '' AND t.SpanAttributes['http.status_code'] IN ('500','503')
 AND match(l.Body, 'time(out|d out)') AND l.SeverityText IN ['ERROR','FATAL']
GROUP BY 1 SETTINGS max_threads = 8, join_algorithm='grace_hash' FORMAT Pretty
