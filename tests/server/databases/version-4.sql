-- A database of version 4, dumped: traces with whole steps and their policy, and an accepted drift.
-- Every later release must open it, so never edit it.
BEGIN TRANSACTION;
CREATE TABLE acceptances (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, key TEXT NOT NULL, version INTEGER NOT NULL,
    PRIMARY KEY (run_id, key)) WITHOUT ROWID;
INSERT INTO "acceptances" VALUES(2,'fixture/a',2);
CREATE TABLE baseline_versions (
    name TEXT NOT NULL, version INTEGER NOT NULL, created_at TEXT NOT NULL, note TEXT NOT NULL,
    cases INTEGER NOT NULL, commit_sha TEXT, branch TEXT, ci_url TEXT, payload BLOB NOT NULL,
    PRIMARY KEY (name, version));
INSERT INTO "baseline_versions" VALUES('shop',1,'2026-12-30T00:22:19+00:00','recorded shop',1,'abcdef1234','main',NULL,CAST('{
  "format_version": 1,
  "suites": [
    {
      "name": "shop",
      "file": "s.yaml",
      "cases": {
        "fixture/a": {
          "samples": [
            {
              "text": "It takes 30 days.",
              "cost_usd": 0.0,
              "input_tokens": 1,
              "output_tokens": 5
            }
          ]
        }
      }
    }
  ]
}
' AS BLOB));
INSERT INTO "baseline_versions" VALUES('shop',2,'2026-12-30T00:22:24+00:00','accepted fixture/a from run 2',1,'abcdef1234','main',NULL,CAST('{
  "format_version": 1,
  "suites": [
    {
      "name": "shop",
      "file": "s.yaml",
      "cases": {
        "fixture/a": {
          "samples": [
            {
              "text": "It takes 14 days.",
              "cost_usd": 0.0,
              "input_tokens": 1,
              "output_tokens": 5
            }
          ]
        }
      }
    }
  ]
}
' AS BLOB));
CREATE TABLE broken_rules (
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE, rule TEXT NOT NULL,
    PRIMARY KEY (trace, rule)) WITHOUT ROWID;
INSERT INTO "broken_rules" VALUES(2,'never call writes where size is more than 5');
CREATE TABLE cases (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, suite TEXT NOT NULL, key TEXT NOT NULL,
    status TEXT NOT NULL, flaky INTEGER NOT NULL, cost_usd REAL, latency_ms REAL, branch TEXT,
    PRIMARY KEY (run_id, suite, key)) WITHOUT ROWID;
INSERT INTO "cases" VALUES(2,'shop','fixture/a','fail',0,0.0,0.084248000348,'main');
CREATE TABLE payloads (run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, payload BLOB NOT NULL);
INSERT INTO "payloads" VALUES(1,CAST('{"kind":"trace","format_version":1,"tool_version":"1.1.0","passed":false,"exit_code":1,"started_at":"2026-12-30T00:22:14+00:00","duration_ms":1274.5106940001278,"shard":null,"warnings":[],"strict":false,"policy":"policy.yaml","rules":[{"rule":"never call writes where size is more than 5","sentence":"never call writes where size is more than 5","severity":"error","place":{"file":"policy.yaml","line":7,"column":4,"length":43,"source_line":"  \"never call writes where size is more than 5\""},"exercised":2,"broken":1,"unchecked":0}],"max_violation_rate":null,"judge":null,"traces":[{"source":"agent.jsonl","id":"small","steps":1,"passed":true,"violations":[],"omitted":0,"timeline":[{"step":1,"line":1,"kind":"tool_call","tool":"mail","text":"{\"to\": \"[redacted]\", \"size\": 1}","result":null,"failed":false}],"position":0},{"source":"agent.jsonl","id":"large","steps":1,"passed":false,"violations":[{"rule":"never call writes where size is more than 5","severity":"error","step":1,"line":2,"message":"mail was called although size was 9","code":"violation.forbidden","values":{"deed":{"code":"violation.deed.call","values":{"tool":"mail"}},"facts":[{"code":"condition.found.value","values":{"field":"size","value":"9"}}]},"sentence":"never call writes where size is more than 5","reason":null,"rule_place":{"file":"policy.yaml","line":7,"column":4,"length":43,"source_line":"  \"never call writes where size is more than 5\""},"pointer":null,"hint":null,"context":[{"step":1,"line":2,"kind":"tool_call","tool":"mail","text":"{\"to\": \"[redacted]\", \"size\": 9}","result":null,"failed":false}],"waiver":null}],"omitted":0,"timeline":[{"step":1,"line":2,"kind":"tool_call","tool":"mail","text":"{\"to\": \"[redacted]\", \"size\": 9}","result":null,"failed":false}],"position":0}]}' AS BLOB));
INSERT INTO "payloads" VALUES(2,CAST('{"kind":"check","format_version":1,"tool_version":"1.1.0","passed":false,"exit_code":1,"started_at":"2026-12-30T00:22:23+00:00","duration_ms":334.34399199995823,"shard":null,"warnings":[],"strict":false,"suite":"shop","engine":"lexical","baseline":"shop","baseline_version":1,"compared":1,"drifts":[{"key":"fixture/a","kind":"output","message":"30 days became 14 days","finding":"number","severity":"error","recorded":"It takes 30 days.","current":"It takes 14 days.","turn":null,"place":{"file":"s.yaml","line":20,"column":3,"source_line":"  {"},"accept":"llm-canary record s.yaml --server http://127.0.0.1:35483 -k ''=fixture/a''","asked":null,"evidence":false}],"variation":null,"reworded":[],"notes":[],"destination":{"suite":{"name":"shop","file":"s.yaml"},"compared":{"name":"shop","file":"s.yaml"},"replaces":true},"recordable":[{"key":"fixture/a","samples":1,"further":[],"agreed":true}],"run":{"kind":"run","format_version":1,"tool_version":"1.1.0","passed":true,"exit_code":0,"started_at":"2026-12-30T00:22:23+00:00","duration_ms":333.3501619999879,"shard":null,"warnings":[],"strict":false,"suite":"shop","ok":1,"failed":0,"providers":[{"provider":"fixture","passed":1,"failed":0,"errors":0,"skipped":0,"xfailed":0,"cost_usd":0.0,"judge_cost_usd":0.0,"judge_input_tokens":0,"judge_output_tokens":0,"median_latency_ms":0.084248000348,"p95_latency_ms":0.084248000348,"cache_hits":0}],"total_cost_usd":0.0,"stopped":null,"selected":false,"gates":[],"comparisons":[],"results":[{"status":"pass","error":"","hint":null,"output":"It takes 14 days.","reasoning":"","replies":[],"cost_usd":0.0,"saved_usd":0.0,"judge_cost_usd":0.0,"judge_input_tokens":0,"judge_output_tokens":0,"latency_ms":0.084248000348,"input_tokens":1,"output_tokens":5,"reasoning_tokens":0,"tokens_estimated":true,"finish_reason":null,"refused":false,"cached":false,"not_compared":false,"assertions":[{"type":"sentence","passed":true,"message":"ok","code":null,"status":"pass","severity":"error","expected":"output does not contain \"sorry\"","actual":null,"hint":null,"reason":null,"place":{"file":"s.yaml","line":24,"column":6,"length":33,"source_line":"    \"output does not contain \\\"sorry\\\"\""},"turn":null,"score":null,"measure":null,"violations":[]}],"conversation":[],"tool_calls":null,"provider":"fixture","case":"a","suite":"shop","passed":true,"position":0,"prompt":"a","place":{"file":"s.yaml","line":20,"column":3,"source_line":"  {"},"row":null,"tags":[],"reason":null,"rerun":"llm-canary check s.yaml --server http://127.0.0.1:35483 -k ''=fixture/a''","resumed":false,"repeats":null}]}}' AS BLOB));
CREATE TABLE policies (run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, text TEXT NOT NULL);
INSERT INTO "policies" VALUES(1,'{
 "redact": [
  "\\w+@example\\.com"
 ],
 "rules": [
  "define writes as wipe or mail",
  "never call writes where size is more than 5"
 ]
}');
CREATE TABLE rules (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, number INTEGER NOT NULL, rule TEXT NOT NULL,
    broken INTEGER NOT NULL, PRIMARY KEY (run_id, number)) WITHOUT ROWID;
INSERT INTO "rules" VALUES(1,0,'never call writes where size is more than 5',1);
CREATE TABLE run_names (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, branch TEXT, kind TEXT NOT NULL,
    verdict TEXT NOT NULL, ok INTEGER, total INTEGER, cost_usd REAL, latency_ms REAL,
    PRIMARY KEY (run_id, name)) WITHOUT ROWID;
INSERT INTO "run_names" VALUES(1,'policy.yaml','main','trace','fail',1,2,NULL,NULL);
INSERT INTO "run_names" VALUES(2,'shop','main','check','fail',0,1,0.0,0.084248000348);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    verdict TEXT NOT NULL, summary TEXT NOT NULL, baseline TEXT, ok INTEGER, total INTEGER, cost_usd REAL,
    latency_ms REAL, commit_sha TEXT, branch TEXT, ci_url TEXT, upload_id TEXT UNIQUE, part TEXT);
INSERT INTO "runs" VALUES(1,'2026-12-30T00:22:15+00:00','trace','policy.yaml','fail','1 violation(s)',NULL,1,2,NULL,NULL,'abcdef1234','main',NULL,'4bf5e6192b6f45f2a7ea1c94a09fc870',NULL);
INSERT INTO "runs" VALUES(2,'2026-12-30T00:22:24+00:00','check','shop','fail','1 drift(s)','shop',0,1,0.0,0.084248000348,'abcdef1234','main',NULL,'7416c083dfce4fd9a7b879ad6f258fae',NULL);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);
CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL, source TEXT NOT NULL, trace_id TEXT NOT NULL, step_count INTEGER NOT NULL,
    rank INTEGER NOT NULL, has_steps INTEGER NOT NULL, digest BLOB NOT NULL, steps BLOB NOT NULL);
INSERT INTO "traces" VALUES(1,1,0,'agent.jsonl','small',1,4,1,X'B82B5352834994D13512AEBEB8974214',X'789C3D8EC10AC3201044FF65CF52E2A9E0AFA44144D7B0D468714D691BFCF76E12DADBCEDB99613688A52EAED92756A692C16805DCF0C160C60DDAFB8160A09592AC7729813A6E418BA35DB93A8B538C45D8583138DF304CF261FA4854774954E7D15210072F67892FDCECCA82F46550705B87E11AA354A2A0E812E30F26CA788C3A25E5802F30FF4CA9345376B268EB7D52328BEF7BC7A84594B59DF1A3B17F011DB24D83');
INSERT INTO "traces" VALUES(2,1,1,'agent.jsonl','large',1,0,1,X'3CFC41B4FAD8757F8719433C750F395A',X'789C3D8EC10E83201044FF65CFA4D15E1AF9156B0891C5902218C0A6ADE1DF3BDAD8DBCEDB99C96C64639A75514F4ED9C540B215940B2F9964BF51792F4C924A8C5E8DDA7B12C70D346BB72B9D2638618C607D62A3C7C266C027BB0FA25D4522E99195337078F819CF31E6A2D60CD45D1A41F7B5696ED6A29281ACF6994FE85D40CDF5942E187E91FC676272930B1A8BB65A078159F9B177F42D445CCB2F7E34D62F1EEE4D86');
CREATE INDEX runs_by_kind ON runs (kind, verdict);
CREATE INDEX runs_by_branch ON runs (branch, kind, verdict);
CREATE INDEX cases_by_key ON cases (suite, key, run_id);
CREATE INDEX runs_by_name ON run_names (name, kind, verdict, run_id);
CREATE INDEX runs_by_name_branch ON run_names (name, branch, kind, verdict, run_id);
CREATE INDEX cases_by_branch ON cases (suite, key, branch, run_id);
CREATE UNIQUE INDEX traces_of_run ON traces (run_id, number);
CREATE INDEX traces_by_rank ON traces (rank, run_id DESC, number);
CREATE INDEX traces_by_rule ON broken_rules (rule, trace)
;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
INSERT INTO "sqlite_sequence" VALUES('traces',2);
COMMIT;
PRAGMA user_version = 4;
