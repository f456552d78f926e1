"""One conversation, written in every format. The property tests and the benchmarks use these."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

MODEL = "gpt-4o-mini"


@dataclass
class Call:
    id: str
    tool: str
    args: dict
    result: str
    marked: bool = False
    """As failed, by the format's own mark."""


@dataclass
class Said:
    role: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    tokens: tuple[int, int] = (0, 0)

    @property
    def is_user(self):
        return self.role == "user"

    def usage(self, *names):
        return {} if self.is_user else dict(zip(names or ("input_tokens", "output_tokens"), self.tokens, strict=True))

    def texts(self, **fields):
        return [{**fields, "text": self.text}] if self.text else []


def _iso(second):
    return datetime.fromtimestamp(1_800_000_000 + second, UTC).isoformat()


def _mark(call, **fields):
    return fields if call.marked else {}


# --- lists of messages


def native(story, apart=False):
    for number, said in enumerate(story):
        usage, batch = said.usage(), {"batch": number} if len(said.calls) + bool(said.text) > 1 else {}
        if said.text:
            yield {"type": "message", "role": said.role, "content": said.text, **usage, **batch}
        for at, call in enumerate(said.calls):
            outcome = {} if apart else {"result": call.result, **_mark(call, error=True)}
            paid = batch if at or said.text else usage | batch
            yield {"type": "tool_call", "tool": call.tool, "args": call.args, "id": call.id, **outcome, **paid}
        for call in reversed(said.calls) if apart else ():
            yield {"type": "tool_result", "id": call.id, "result": call.result, **_mark(call, error=True)}


def _chat_message(said):
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.tool, "arguments": json.dumps(call.args)}}
        for call in said.calls
    ]
    return {"role": said.role, "content": said.text or None} | ({"tool_calls": calls} if calls else {})


def openai_chat(story):
    for said in story:
        yield _chat_message(said)
        for call in said.calls:
            yield {"role": "tool", "tool_call_id": call.id, "name": call.tool, "content": call.result}


def openai_responses(story):
    for said in story:
        if blocks := said.texts(type="input_text" if said.is_user else "output_text"):
            yield {"type": "message", "role": said.role, "content": blocks}
        for call in said.calls:
            yield {"type": "function_call", "call_id": call.id, "name": call.tool, "arguments": json.dumps(call.args)}
        for call in said.calls:
            yield {"type": "function_call_output", "call_id": call.id, "output": call.result}


def anthropic(story):
    for said in story:
        uses = [{"type": "tool_use", "id": call.id, "name": call.tool, "input": call.args} for call in said.calls]
        usage = {} if said.is_user else {"model": MODEL, "usage": said.usage()}
        yield {"role": said.role, "content": said.texts(type="text") + uses, **usage}
        if results := [
            {"type": "tool_result", "tool_use_id": call.id, "content": call.result, **_mark(call, is_error=True)}
            for call in said.calls
        ]:
            yield {"role": "user", "content": results}


def langchain(story):
    for said in story:
        calls = [{"id": call.id, "name": call.tool, "args": call.args, "type": "tool_call"} for call in said.calls]
        rest = {"type": "human"} if said.is_user else {"type": "ai", "tool_calls": calls}
        yield {"content": said.text, "usage_metadata": said.usage(), **rest}
        for call in said.calls:
            status = "error" if call.marked else "success"
            yield {"type": "tool", "tool_call_id": call.id, "content": call.result, "status": status}


def gemini(story):
    for said in story:
        calls = [{"functionCall": {"name": call.tool, "args": call.args}} for call in said.calls]
        yield {"role": "user" if said.is_user else "model", "parts": said.texts() + calls}
        if results := [{"functionResponse": {"name": call.tool, "response": call.result}} for call in said.calls]:
            yield {"role": "user", "parts": results}


def bedrock(story):
    for said in story:
        uses = [{"toolUse": {"toolUseId": call.id, "name": call.tool, "input": call.args}} for call in said.calls]
        yield {"role": said.role, "content": said.texts() + uses}
        if results := [
            {"toolResult": {"toolUseId": call.id, "content": [{"text": call.result}], **_mark(call, status="error")}}
            for call in said.calls
        ]:
            yield {"role": "user", "content": results}


def pydantic_ai(story):
    def part(kind, call, **fields):
        return {"part_kind": kind, "tool_name": call.tool, "tool_call_id": call.id, **fields}

    for said in story:
        parts = [{"part_kind": "user-prompt" if said.is_user else "text", "content": said.text}] * bool(said.text)
        parts += [part("tool-call", call, args=call.args) for call in said.calls]
        yield {"kind": "request" if said.is_user else "response", "parts": parts, "usage": said.usage()}
        kinds = {True: "retry-prompt", False: "tool-return"}
        if results := [part(kinds[call.marked], call, content=call.result) for call in said.calls]:
            yield {"kind": "request", "parts": results}


def vercel(story):
    def part(kind, call, **fields):
        return {"type": kind, "toolCallId": call.id, "toolName": call.tool, **fields}

    for said in story:
        calls = [part("tool-call", call, input=call.args) for call in said.calls]
        yield {"role": said.role, "content": said.texts(type="text") + calls}
        for call in said.calls:
            output = {"type": "error-text" if call.marked else "text", "value": call.result}
            yield {"role": "tool", "content": [part("tool-result", call, output=output)]}


def sharegpt(story):
    for said in story:
        if said.text:
            yield {"from": "human" if said.is_user else "gpt", "value": said.text}
        if calls := [{"name": call.tool, "arguments": call.args} for call in said.calls]:
            yield {"from": "function_call", "value": json.dumps(calls)}
        yield from ({"from": "observation", "value": call.result} for call in said.calls)


def tagged(story):
    for said in story:
        calls = [json.dumps({"name": call.tool, "arguments": call.args}) for call in said.calls]
        yield {"role": said.role, "content": said.text + "".join(f"\n<tool_call>{one}</tool_call>" for one in calls)}
        if results := "".join(f"<tool_response>{call.result}</tool_response>" for call in said.calls):
            yield {"role": "user", "content": results}


# --- agents


def claude_code(story):
    yield {"type": "queue-operation", "operation": "enqueue", "sessionId": "s"}
    for at, message in enumerate(anthropic(story)):
        # Each block has a record, and each repeats the usage.
        for number, block in enumerate(message["content"]):
            part = message | {"id": f"m{at}", "content": [block]}
            yield {"type": message["role"], "sessionId": "s", "uuid": f"{at}.{number}", "message": part}


def codex(story):
    def event(kind, **fields):
        return {"type": "event_msg", "payload": {"type": kind, **fields}}

    yield {"type": "session_meta", "payload": {"id": "s"}}
    for at, said in enumerate(story):
        if said.text:
            yield event("user_message" if said.is_user else "agent_message", message=said.text)
        yield from ({"type": "response_item", "payload": item} for item in openai_responses([said]))
        yield from (event("exec_command_end", call_id=call.id, exit_code=1) for call in said.calls if call.marked)
        info = {"last_token_usage": said.usage(), "total_token_usage": {"total_tokens": at}}
        yield from [event("token_count", info=info)] * 2 * (not said.is_user)


def gemini_cli(story):
    def entry(call):
        response = {"functionResponse": {"id": call.id, "name": call.tool, "response": {"output": call.result}}}
        return {
            "id": call.id,
            "name": call.tool,
            "args": call.args,
            "result": [response],
            **_mark(call, status="error"),
        }

    yield {"sessionId": "s", "projectHash": "p"}
    for at, said in enumerate(story):
        row = {"id": str(at), "type": "user" if said.is_user else "gemini", "content": said.text}
        yield row
        yield row | {"tokens": said.usage("input", "output"), "toolCalls": list(map(entry, said.calls))}


def adk(story):
    events = []
    for said in story:
        first, *results = gemini([said])
        usage = said.usage("prompt_token_count", "candidates_token_count")
        events.append({"author": "user" if said.is_user else "shop", "content": first, "usage_metadata": usage})
        events += [{"author": "shop", "content": content} for content in results]
    yield {"id": "s", "events": events}


def atif(story):
    def step(said):
        calls = [{"tool_call_id": call.id, "function_name": call.tool, "arguments": call.args} for call in said.calls]
        results = [{"source_call_id": call.id, "content": call.result} for call in said.calls]
        source, metrics = "user" if said.is_user else "agent", said.usage("prompt_tokens", "completion_tokens")
        outcome = {"tool_calls": calls, "observation": {"results": results}}
        return {"source": source, "message": said.text, "metrics": metrics, **outcome}

    yield {"schema_version": "ATIF-v1.6", "session_id": "s", "steps": list(map(step, story))}


def inspect(story):
    messages, events = [], []
    for at, said in enumerate(story):
        calls = [{"id": call.id, "function": call.tool, "arguments": call.args} for call in said.calls]
        messages.append(message := {"id": f"m{at}", "role": said.role, "content": said.text, "tool_calls": calls})
        events += [{"event": "model", "output": {"choices": [{"message": message}], "usage": said.usage()}}]
        for call in said.calls:
            error = _mark(call, error={"type": "unknown", "message": "no"})
            messages.append({"role": "tool", "tool_call_id": call.id, "content": call.result, **error})
            events.append({"event": "tool", "id": call.id, "function": call.tool})
    yield {"eval": {"task": "t"}, "samples": [{"id": 1, "epoch": 1, "messages": messages, "events": events}]}


def openhands(story):
    for at, said in enumerate(story):
        if not said.calls:
            source = "user" if said.is_user else "agent"
            yield {"kind": "MessageEvent", "source": source, "llm_message": {"content": said.texts(type="text")}}
        for call in said.calls:
            named = {"tool_name": call.tool, "tool_call_id": call.id, "llm_response_id": f"r{at}"}
            named["thought"] = said.texts(type="text") if call is said.calls[0] else []
            yield {"kind": "ActionEvent", "source": "agent", "tool_call": {"arguments": json.dumps(call.args)}, **named}
            seen = {"content": [{"type": "text", "text": call.result}], "is_error": call.marked}
            yield {"kind": "ObservationEvent", "source": "environment", "observation": seen, **named}


# --- spans


def _work(story):
    """Each request as (second, what was said before it, its reply), and each call as (second, None, the call)."""
    second = 0
    for at, said in enumerate(story):
        for before, done in () if said.is_user else [(story[:at], said), *((None, call) for call in said.calls)]:
            yield (second := second + 2), before, done


def _span(trace, second, name, attributes, failed=False):
    def value(plain):
        return {"intValue": str(plain)} if isinstance(plain, int) else {"stringValue": plain}

    start = (1_800_000_000 + second) * 10**9
    return {
        "traceId": trace,
        "spanId": f"{second:016x}",
        "parentSpanId": "f" * 16,
        "name": name,
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + 10**9),
        "status": {"code": 2 * failed},
        "attributes": [{"key": key, "value": value(plain)} for key, plain in attributes.items()],
    }


def _otlp(spans):
    """In batches, as a collector writes them."""
    for start in range(0, len(spans), 5):
        yield {"resourceSpans": [{"scopeSpans": [{"scope": {"name": "app"}, "spans": spans[start : start + 5]}]}]}


def _parts(story):
    for said in story:
        calls = [{"type": "tool_call", "id": call.id, "name": call.tool, "arguments": call.args} for call in said.calls]
        yield {"role": said.role, "parts": [{"type": "text", "content": said.text}] * bool(said.text) + calls}
        for call in said.calls:
            yield {"role": "tool", "parts": [{"type": "tool_call_response", "id": call.id, "response": call.result}]}


def otel(story, trace="t"):
    spans = []
    for second, before, done in _work(story):
        if before is None:
            logged = {"name": done.tool, "call.id": done.id, "call.arguments": json.dumps(done.args)}
            attributes = {f"gen_ai.tool.{key}": value for key, value in logged.items()}
            attributes |= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.result": done.result}
            spans.append(_span(trace, second, f"execute_tool {done.tool}", attributes, done.marked))
        else:
            attributes = {
                "gen_ai.operation.name": "chat",
                "gen_ai.request.model": MODEL,
                "gen_ai.input.messages": json.dumps(list(_parts(before))),
                "gen_ai.output.messages": json.dumps([next(_parts([done]))]),
            }
            usage = done.usage("gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens")
            spans.append(_span(trace, second, "chat", attributes | usage))
    return _otlp(spans)


def _dotted(prefix, value):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            wrapper = "" if isinstance(value, dict) else ".tool_call" if prefix.endswith("calls") else ".message"
            yield from _dotted(f"{prefix}.{key}{wrapper}", inner)
    elif value is not None:
        yield prefix, value


def openinference(story):
    spans = []
    for second, before, done in _work(story):
        if before is None:
            attributes = {"tool.name": done.tool, "input.value": json.dumps(done.args), "output.value": done.result}
        else:
            told = {"input_messages": list(openai_chat(before)), "output_messages": [_chat_message(done)]}
            attributes = dict(_dotted("llm", told | {"token_count": done.usage("prompt", "completion")}))
        attributes["openinference.span.kind"] = "TOOL" if before is None else "LLM"
        spans.append(_span("t", second, "work", attributes, before is None and done.marked))
    return _otlp(spans)


def langfuse(story):
    observations = []
    for second, before, done in _work(story):
        if before is None:
            fields = {"type": "TOOL", "name": done.tool, "input": done.args, "output": done.result}
            fields |= _mark(done, level="ERROR")
        else:
            fields = {"type": "GENERATION", "input": list(openai_chat(before)), "output": _chat_message(done)}
            fields["usageDetails"] = done.usage("input", "output")
        observations.append({"id": str(second), "startTime": _iso(second), "endTime": _iso(second + 1), **fields})
    yield {"id": "t", "observations": observations[::-1]}


def langsmith(story):
    for second, before, done in _work(story):
        if before is None:
            fields = {"run_type": "tool", "name": done.tool, "inputs": done.args, "outputs": {"output": done.result}}
            fields |= _mark(done, error="no")
        else:
            outputs = {"generations": [[{"message": next(langchain([done]))}]]}
            fields = {"run_type": "llm", "inputs": {"messages": [list(langchain(before))]}, "outputs": outputs}
        times = {"start_time": _iso(second), "end_time": _iso(second + 1)}
        yield {"id": str(second), "trace_id": "t", "parent_run_id": "t", **times, **fields}


def native_apart(story):
    return native(story, apart=True)


WITH_MARKS_AND_TOKENS = (
    *(native, native_apart, anthropic, langchain, pydantic_ai, claude_code, codex, gemini_cli, inspect),
    *(otel, openinference, langfuse, langsmith),
)
WITH_MARKS = (*WITH_MARKS_AND_TOKENS, bedrock, vercel, openhands)
WITH_TOKENS = (*WITH_MARKS_AND_TOKENS, adk, atif)
WRITERS = (*WITH_MARKS, adk, atif, openai_chat, openai_responses, gemini, sharegpt, tagged)
