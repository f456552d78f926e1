-- Written by llm-canary 1.0.0, and dumped: cut-off, cached, joint and sharded runs, an accepted drift, and traces.
-- Every later release must open it, so never edit it.
BEGIN TRANSACTION;
CREATE TABLE baseline_versions (
    name TEXT NOT NULL, version INTEGER NOT NULL, created_at TEXT NOT NULL, note TEXT NOT NULL,
    cases INTEGER NOT NULL, commit_sha TEXT, branch TEXT, ci_url TEXT, payload BLOB NOT NULL,
    PRIMARY KEY (name, version));
INSERT INTO "baseline_versions" VALUES('shop',1,'2026-12-26T20:09:22+00:00','recorded shop',2,'abcdef1234','main',NULL,CAST('{
  "format_version": 1,
  "suites": [
    {
      "name": "shop",
      "file": "shop.yaml",
      "cases": {
        "echo/a": {
          "samples": [
            {
              "text": "返金は30日以内です。",
              "cost_usd": 0.0,
              "input_tokens": 10,
              "output_tokens": 10
            }
          ]
        },
        "echo/b": {
          "samples": [
            {
              "text": "We open at 9 am.",
              "cost_usd": 0.0,
              "input_tokens": 4,
              "output_tokens": 4
            }
          ]
        }
      }
    }
  ]
}
' AS BLOB));
INSERT INTO "baseline_versions" VALUES('shop',2,'2026-12-26T20:09:26+00:00','accepted echo/a from run 6',2,'abcdef1234','main',NULL,CAST('{
  "format_version": 1,
  "suites": [
    {
      "name": "shop",
      "file": "shop.yaml",
      "cases": {
        "echo/a": {
          "samples": [
            {
              "text": "返金は14日以内です。",
              "cost_usd": 0.0,
              "input_tokens": 10,
              "output_tokens": 10
            }
          ]
        },
        "echo/b": {
          "samples": [
            {
              "text": "We open at 9 am.",
              "cost_usd": 0.0,
              "input_tokens": 4,
              "output_tokens": 4
            }
          ]
        }
      }
    }
  ]
}
' AS BLOB));
CREATE TABLE cases (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, suite TEXT NOT NULL, key TEXT NOT NULL,
    status TEXT NOT NULL, flaky INTEGER NOT NULL, cost_usd REAL, latency_ms REAL,
    PRIMARY KEY (run_id, suite, key)) WITHOUT ROWID;
INSERT INTO "cases" VALUES(1,'cut','openai:m/a','error',0,NULL,59.692063000057);
INSERT INTO "cases" VALUES(1,'cut','openai:m/b','pass',0,NULL,21.343416000036);
INSERT INTO "cases" VALUES(2,'cached','openai:m/a','pass',0,NULL,41.885141999956);
INSERT INTO "cases" VALUES(3,'cached','openai:m/a','pass',0,NULL,NULL);
INSERT INTO "cases" VALUES(4,'billing','echo/a','fail',0,0.0,0.015962999896);
INSERT INTO "cases" VALUES(4,'support','echo/a','pass',0,0.0,0.037225000142);
INSERT INTO "cases" VALUES(5,'support','echo/a','pass',0,0.0,0.027264999972);
INSERT INTO "cases" VALUES(6,'shop','echo/a','fail',0,0.0,0.025320999839);
INSERT INTO "cases" VALUES(6,'shop','echo/b','fail',0,0.0,0.017741000192);
CREATE TABLE payloads (run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, payload BLOB NOT NULL);
INSERT INTO "payloads" VALUES(1,CAST('{"kind":"run","format_version":1,"tool_version":"1.0.0","passed":false,"exit_code":3,"started_at":"2026-12-26T20:09:10+00:00","duration_ms":2223.3521299999666,"shard":null,"warnings":[],"strict":false,"suite":"cut","ok":1,"failed":1,"providers":[{"provider":"openai:m","passed":1,"failed":0,"errors":1,"skipped":0,"xfailed":0,"cost_usd":null,"judge_cost_usd":0.0,"median_latency_ms":40.5177395000465,"p95_latency_ms":59.692063000057,"cache_hits":0}],"stopped":null,"results":[{"status":"error","error":"the reply was cut off (finish reason: length)","hint":"raise max_tokens in the provider''s options, or assert on `finish reason` if this is expected","output":"You","replies":[],"cost_usd":null,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":59.692063000057,"input_tokens":12,"output_tokens":1,"tokens_estimated":true,"finish_reason":"length","cached":false,"assertions":[],"conversation":[],"tool_calls":[],"provider":"openai:m","case":"a","suite":"cut","passed":false,"position":0,"prompt":"long","place":{"file":"cut.yaml","line":7,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary run cut.yaml -k ''=a''","resumed":false,"repeats":null},{"status":"pass","error":"","hint":null,"output":"You","replies":[],"cost_usd":null,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":21.343416000036,"input_tokens":12,"output_tokens":1,"tokens_estimated":true,"finish_reason":"stop","cached":false,"assertions":[{"type":"sentence","passed":true,"message":"ok","status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"cut.yaml","line":18,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":[],"provider":"openai:m","case":"b","suite":"cut","passed":true,"position":1,"prompt":"short","place":{"file":"cut.yaml","line":14,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary run cut.yaml -k ''=b''","resumed":false,"repeats":null}]}' AS BLOB));
INSERT INTO "payloads" VALUES(2,CAST('{"kind":"run","format_version":1,"tool_version":"1.0.0","passed":true,"exit_code":0,"started_at":"2026-12-26T20:09:13+00:00","duration_ms":1345.1855229998273,"shard":null,"warnings":[],"strict":false,"suite":"cached","ok":1,"failed":0,"providers":[{"provider":"openai:m","passed":1,"failed":0,"errors":0,"skipped":0,"xfailed":0,"cost_usd":null,"judge_cost_usd":0.0,"median_latency_ms":41.885141999956,"p95_latency_ms":41.885141999956,"cache_hits":0}],"stopped":null,"results":[{"status":"pass","error":"","hint":null,"output":"You","replies":[],"cost_usd":null,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":41.885141999956,"input_tokens":12,"output_tokens":1,"tokens_estimated":true,"finish_reason":"stop","cached":false,"assertions":[{"type":"sentence","passed":true,"message":"ok","status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"cached.yaml","line":11,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":[],"provider":"openai:m","case":"a","suite":"cached","passed":true,"position":0,"prompt":"short","place":{"file":"cached.yaml","line":7,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary run cached.yaml -k ''=a''","resumed":false,"repeats":null}]}' AS BLOB));
INSERT INTO "payloads" VALUES(3,CAST('{"kind":"run","format_version":1,"tool_version":"1.0.0","passed":true,"exit_code":0,"started_at":"2026-12-26T20:09:15+00:00","duration_ms":1729.6099280001727,"shard":null,"warnings":[],"strict":false,"suite":"cached","ok":1,"failed":0,"providers":[{"provider":"openai:m","passed":1,"failed":0,"errors":0,"skipped":0,"xfailed":0,"cost_usd":0.0,"judge_cost_usd":0.0,"median_latency_ms":null,"p95_latency_ms":null,"cache_hits":1}],"stopped":null,"results":[{"status":"pass","error":"","hint":null,"output":"You","replies":[],"cost_usd":null,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":null,"input_tokens":12,"output_tokens":1,"tokens_estimated":true,"finish_reason":"stop","cached":true,"assertions":[{"type":"sentence","passed":true,"message":"ok","status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"cached.yaml","line":11,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":[],"provider":"openai:m","case":"a","suite":"cached","passed":true,"position":0,"prompt":"short","place":{"file":"cached.yaml","line":7,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary run cached.yaml -k ''=a''","resumed":false,"repeats":null}]}' AS BLOB));
INSERT INTO "payloads" VALUES(4,CAST('{"kind":"run","format_version":1,"tool_version":"1.0.0","passed":false,"exit_code":1,"started_at":"2026-12-26T20:09:19+00:00","duration_ms":15.690897000013138,"shard":null,"warnings":[],"strict":false,"suite":"support, billing","ok":1,"failed":1,"providers":[{"provider":"echo","passed":1,"failed":1,"errors":0,"skipped":0,"xfailed":0,"cost_usd":0.0,"judge_cost_usd":0.0,"median_latency_ms":0.026594000019000003,"p95_latency_ms":0.037225000142,"cache_hits":0}],"stopped":null,"results":[{"status":"pass","error":"","hint":null,"output":"hi","replies":[],"cost_usd":0.0,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":0.037225000142,"input_tokens":1,"output_tokens":1,"tokens_estimated":true,"finish_reason":null,"cached":false,"assertions":[{"type":"sentence","passed":true,"message":"ok","status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"support.yaml","line":11,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":null,"provider":"echo","case":"a","suite":"support","passed":true,"position":0,"prompt":"hi","place":{"file":"support.yaml","line":7,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary run support.yaml -k ''=a''","resumed":false,"repeats":null},{"status":"fail","error":"","hint":null,"output":"sorry","replies":[],"cost_usd":0.0,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":0.015962999896,"input_tokens":2,"output_tokens":2,"tokens_estimated":true,"finish_reason":null,"cached":false,"assertions":[{"type":"sentence","passed":false,"message":"output contains \"sorry\"","status":"fail","severity":"error","expected":"output does not contain \"sorry\"","actual":"sorry","hint":null,"reason":null,"place":{"file":"billing.yaml","line":11,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":null,"provider":"echo","case":"a","suite":"billing","passed":false,"position":1,"prompt":"sorry","place":{"file":"billing.yaml","line":7,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary run billing.yaml -k ''=a''","resumed":false,"repeats":null}]}' AS BLOB));
INSERT INTO "payloads" VALUES(5,CAST('{"kind":"run","format_version":1,"tool_version":"1.0.0","passed":true,"exit_code":0,"started_at":"2026-12-26T20:09:20+00:00","duration_ms":11.541910999994798,"shard":{"index":1,"count":2,"fingerprint":"b2e8e211dd766f66912a80ab"},"warnings":[],"strict":false,"suite":"support","ok":1,"failed":0,"providers":[{"provider":"echo","passed":1,"failed":0,"errors":0,"skipped":0,"xfailed":0,"cost_usd":0.0,"judge_cost_usd":0.0,"median_latency_ms":0.027264999972,"p95_latency_ms":0.027264999972,"cache_hits":0}],"stopped":null,"results":[{"status":"pass","error":"","hint":null,"output":"hi","replies":[],"cost_usd":0.0,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":0.027264999972,"input_tokens":1,"output_tokens":1,"tokens_estimated":true,"finish_reason":null,"cached":false,"assertions":[{"type":"sentence","passed":true,"message":"ok","status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"support.yaml","line":11,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":null,"provider":"echo","case":"a","suite":"support","passed":true,"position":0,"prompt":"hi","place":{"file":"support.yaml","line":7,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary run support.yaml -k ''=a''","resumed":false,"repeats":null}]}' AS BLOB));
INSERT INTO "payloads" VALUES(6,CAST('{"kind":"check","format_version":1,"tool_version":"1.0.0","passed":false,"exit_code":1,"started_at":"2026-12-26T20:09:24+00:00","duration_ms":2035.3209980000884,"shard":null,"warnings":[],"strict":false,"suite":"shop","engine":"lexical","baseline":"shop","baseline_version":1,"compared":2,"drifts":[{"key":"echo/a","kind":"output","message":"30日 became 14日","finding":"number","severity":"error","recorded":"返金は30日以内です。","current":"返金は14日以内です。","turn":null,"place":{"file":"shop.yaml","line":7,"column":3,"source_line":"  {"},"accept":"llm-canary record shop.yaml --server http://127.0.0.1:40149 -k ''=echo/a''"},{"key":"echo/b","kind":"output","message":"9 am. became 10 am.","finding":"date","severity":"error","recorded":"We open at 9 am.","current":"We open at 10 am.","turn":null,"place":{"file":"shop.yaml","line":14,"column":3,"source_line":"  {"},"accept":"llm-canary record shop.yaml --server http://127.0.0.1:40149 -k ''=echo/b''"}],"reworded":[],"notes":[],"run":{"kind":"run","format_version":1,"tool_version":"1.0.0","passed":true,"exit_code":0,"started_at":"2026-12-26T20:09:24+00:00","duration_ms":11.696634000145423,"shard":null,"warnings":[],"strict":false,"suite":"shop","ok":2,"failed":0,"providers":[{"provider":"echo","passed":2,"failed":0,"errors":0,"skipped":0,"xfailed":0,"cost_usd":0.0,"judge_cost_usd":0.0,"median_latency_ms":0.0215310000155,"p95_latency_ms":0.025320999839,"cache_hits":0}],"stopped":null,"results":[{"status":"pass","error":"","hint":null,"output":"返金は14日以内です。","replies":[],"cost_usd":0.0,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":0.025320999839,"input_tokens":10,"output_tokens":10,"tokens_estimated":true,"finish_reason":null,"cached":false,"assertions":[{"type":"sentence","passed":true,"message":"ok","status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"shop.yaml","line":11,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":null,"provider":"echo","case":"a","suite":"shop","passed":true,"position":0,"prompt":"返金は14日以内です。","place":{"file":"shop.yaml","line":7,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary check shop.yaml --server http://127.0.0.1:40149 -k ''=echo/a''","resumed":false,"repeats":null},{"status":"pass","error":"","hint":null,"output":"We open at 10 am.","replies":[],"cost_usd":0.0,"saved_usd":0.0,"judge_cost_usd":0.0,"latency_ms":0.017741000192,"input_tokens":5,"output_tokens":5,"tokens_estimated":true,"finish_reason":null,"cached":false,"assertions":[{"type":"sentence","passed":true,"message":"ok","status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"shop.yaml","line":18,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":null,"provider":"echo","case":"b","suite":"shop","passed":true,"position":1,"prompt":"We open at 10 am.","place":{"file":"shop.yaml","line":14,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary check shop.yaml --server http://127.0.0.1:40149 -k ''=echo/b''","resumed":false,"repeats":null}]}}' AS BLOB));
INSERT INTO "payloads" VALUES(7,CAST('{"kind":"trace","format_version":1,"tool_version":"1.0.0","passed":false,"exit_code":1,"started_at":"2026-12-26T20:09:27+00:00","duration_ms":196.91783500002202,"shard":null,"warnings":[],"strict":false,"policy":"agent.policy","rules":[{"rule":"never call dangers","sentence":"never call dangers","severity":"error","place":{"file":"agent.policy","line":2,"column":1,"length":18,"source_line":"never call dangers"},"exercised":1,"broken":1},{"rule":"call refund only after user says \"yes\"","sentence":"call refund only after user says \"yes\"","severity":"error","place":{"file":"agent.policy","line":3,"column":1,"length":38,"source_line":"call refund only after user says \"yes\""},"exercised":1,"broken":0}],"max_violation_rate":null,"traces":[{"source":"talk.jsonl","id":"1","steps":2,"passed":true,"violations":[],"omitted":0,"timeline":[{"step":1,"line":1,"kind":"user","tool":null,"text":"Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, W…","result":null,"failed":false},{"step":2,"line":2,"kind":"tool_call","tool":"refund","text":"{\"amount\": 900}","result":"done","failed":false}],"position":0},{"source":"wipe.jsonl","id":"1","steps":1,"passed":false,"violations":[{"rule":"never call dangers","severity":"error","step":1,"line":1,"message":"wipe was called","sentence":"never call dangers","reason":null,"rule_place":{"file":"agent.policy","line":2,"column":1,"length":18,"source_line":"never call dangers"},"pointer":null,"hint":null,"context":[{"step":1,"line":1,"kind":"tool_call","tool":"wipe","text":"{}","result":null,"failed":false}],"waiver":null}],"omitted":0,"timeline":[{"step":1,"line":1,"kind":"tool_call","tool":"wipe","text":"{}","result":null,"failed":false}],"position":1}]}' AS BLOB));
INSERT INTO "payloads" VALUES(8,CAST('{"kind":"trace","format_version":1,"tool_version":"1.0.0","passed":true,"exit_code":0,"started_at":"2026-12-26T20:09:29+00:00","duration_ms":0,"shard":null,"warnings":[],"strict":false,"policy":"trace","rules":[{"rule":"never call wipe","sentence":"never call wipe","severity":"error","place":{"file":"<policy>","line":3,"column":4,"length":15,"source_line":"  \"never call wipe\""},"exercised":0,"broken":0}],"max_violation_rate":null,"traces":[{"source":"trace","id":"1","steps":1,"passed":true,"violations":[],"omitted":0,"timeline":[{"step":1,"line":null,"kind":"tool_call","tool":"pay","text":"{\"amount\": 5, \"password\": \"[redacted]\"}","result":null,"failed":false}],"position":0}]}' AS BLOB));
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    verdict TEXT NOT NULL, summary TEXT NOT NULL, baseline TEXT, ok INTEGER, total INTEGER, cost_usd REAL,
    latency_ms REAL, commit_sha TEXT, branch TEXT, ci_url TEXT, upload_id TEXT UNIQUE);
INSERT INTO "runs" VALUES(1,'2026-12-26T20:09:12+00:00','run','cut','error','1 passed, 1 failed',NULL,1,2,NULL,21.343416000036,'abcdef1234','main',NULL,'d7ab7b5760be47478d3bde1da4d33505');
INSERT INTO "runs" VALUES(2,'2026-12-26T20:09:14+00:00','run','cached','pass','1 passed, 0 failed',NULL,1,1,NULL,41.885141999956,'abcdef1234','main',NULL,'15b7a178564345229d43b0cb5cbebb27');
INSERT INTO "runs" VALUES(3,'2026-12-26T20:09:17+00:00','run','cached','pass','1 passed, 0 failed',NULL,1,1,NULL,NULL,'abcdef1234','main',NULL,'bfc4c56928e54252a4f3c8e6e1eac742');
INSERT INTO "runs" VALUES(4,'2026-12-26T20:09:19+00:00','run','support, billing','fail','1 passed, 1 failed',NULL,1,2,0.0,2.65940000190000025437e-02,'abcdef1234','main',NULL,'b64b5daacaa54feb8f6fc7381afd5c02');
INSERT INTO "runs" VALUES(5,'2026-12-26T20:09:20+00:00','run','support','pass','1 passed, 0 failed',NULL,1,1,0.0,0.027264999972,'abcdef1234','main',NULL,'42e93085caf941b898e399f290e7d8ff');
INSERT INTO "runs" VALUES(6,'2026-12-26T20:09:26+00:00','check','shop','fail','2 drift(s)','shop',0,2,0.0,0.0215310000155,'abcdef1234','main',NULL,'c67afe23631e435da88d609b09f7f4df');
INSERT INTO "runs" VALUES(7,'2026-12-26T20:09:28+00:00','trace','agent.policy','fail','1 violation(s)',NULL,1,2,NULL,NULL,'abcdef1234','main',NULL,'330367b0dfba4132820596921d5e0018');
INSERT INTO "runs" VALUES(8,'2026-12-26T20:09:29+00:00','trace','trace','pass','no violations',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);
CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    source TEXT NOT NULL, trace_id TEXT NOT NULL, step_count INTEGER NOT NULL, passed INTEGER NOT NULL,
    complete INTEGER NOT NULL, steps BLOB NOT NULL);
INSERT INTO "traces" VALUES(1,7,'wipe.jsonl','1',1,0,0,CAST('[{"type":"tool_call","tool":"wipe","args":{},"result":null}]' AS BLOB));
INSERT INTO "traces" VALUES(2,7,'talk.jsonl','1',2,1,0,CAST('[{"type":"message","role":"user","content":"Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, Well, W…"},{"type":"tool_call","tool":"refund","args":{"amount":900},"result":"done"}]' AS BLOB));
INSERT INTO "traces" VALUES(3,8,'trace','1',1,1,1,CAST('[{"type":"tool_call","tool":"pay","args":{"amount":5,"password":"[redacted]"},"cost_usd":2.0}]' AS BLOB));
CREATE INDEX runs_by_kind ON runs (kind, verdict);
CREATE INDEX runs_by_name ON runs (name, kind, verdict);
CREATE INDEX runs_by_branch ON runs (branch, kind, verdict);
CREATE INDEX runs_by_name_branch ON runs (name, branch, kind, verdict);
CREATE INDEX cases_by_key ON cases (suite, key, run_id);
CREATE INDEX traces_by_run ON traces (run_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',8);
INSERT INTO "sqlite_sequence" VALUES('traces',3);
COMMIT;
PRAGMA user_version = 3;
