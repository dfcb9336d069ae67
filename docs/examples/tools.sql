-- For DuckDB: which tools fail, and where does the time go?
-- The recursive step brings in subagents' calls. They are nested in their parent's line, which can
-- therefore pass DuckDB's default limit of 16 MB.
WITH RECURSIVE events(run, event) AS (
  SELECT filename, json
  FROM read_ndjson_objects('events/*.jsonl', filename = true, maximum_object_size = 100_000_000)
  UNION ALL
  SELECT run, unnest(event -> '$.nestedEvents[*]') FROM events
)
SELECT event ->> 'toolName' AS tool,
       count(*) AS calls,
       count(*) FILTER ((event ->> 'isError')::BOOLEAN) AS failed,
       count(DISTINCT run) AS runs,
       sum((event ->> 'durationMs')::BIGINT) AS total_ms
FROM events
WHERE (event ->> 'kind') = 'tool_call'
GROUP BY tool
ORDER BY failed DESC, calls DESC;
