import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

import evoemo
from tests.processes import command, serving
from tests.traffic import policy_file, rows

EXAMPLES = Path(__file__).parents[2] / "examples"
TOKEN = "a-secret-of-some-length"


def client(address, **headers):
    return httpx.Client(base_url=address, headers=headers, trust_env=False)


def test_the_calls_over_http_learn_and_outlive_a_kill():
    with serving("study", "--set", "seed=0", name="live") as address, client(address) as http:
        for number in range(50):
            first = http.post("start", json={"id": number, "listed_price": 1000}).json()
            second, again = (
                http.post("advance", json={"id": number, "turn": 1, "seller_price": 900}).json() for _ in "12"
            )
            assert (first["turn"], second["turn"], again) == (1, 2, second)
            reward = [first["emotion"], second["emotion"]].count("fear")
            assert http.post("finish", json={"id": number, "reward": reward}).json() == {"stored": True}
        summary, document = http.get("summary").json(), http.get("openapi.json").json()
    assert summary == evoemo.live("study").summary() and summary["best"]["first"] == "fear"
    assert [*document["paths"]] == ["/start", "/advance", "/finish", "/summary"]
    assert "instruction" in document["components"]["schemas"]["LiveTurn"]["properties"]


def test_bad_requests_are_refused_with_their_cause():
    as_json = {"content-type": "application/json"}
    with serving("study", name="live") as address, client(address) as http:
        http.post("start", json={"id": "a"})
        for status, cause, path, request in [
            (404, "No conversation 'b'", "finish", {"json": {"id": "b", "reward": 1}}),
            (400, "reward is missing", "finish", {"json": {"id": "a"}}),
            (400, "finite", "finish", {"content": '{"id": "a", "reward": NaN}', "headers": as_json}),
            (400, "unknown key price", "advance", {"json": {"id": "a", "price": 1}}),
            (400, "from 1 to 1", "advance", {"json": {"id": "a", "turn": 5}}),
            (400, "one JSON object", "start", {"content": "{", "headers": as_json}),
            (400, "", "start", {"content": "[" * 90_000, "headers": as_json}),
            (400, "id", "start", {"content": '{"id": "\\ud800"}', "headers": as_json}),
            (413, "100,000 bytes", "advance", {"json": {"id": "a", "seller_message": "x" * 100_000}}),
            (415, "Send JSON", "start", {"content": '{"id": "c"}'}),
            (403, "Another site", "start", {"json": {"id": "c"}, "headers": {"origin": "http://other.test"}}),
            (403, "127.0.0.1", "start", {"json": {"id": "c"}, "headers": {"host": "other.test"}}),
            (404, "openapi.json", "begin", {"json": {}}),
        ]:
            answer = http.post(path, **request)
            assert answer.status_code == status and cause in answer.json()["error"], answer.text
    assert rows("study", "SELECT id, reward FROM conversations") == [("a", None)]


def test_it_leaves_loopback_only_with_a_token(monkeypatch):
    for token in ("", "short"):
        monkeypatch.setenv("EVOEMO_TOKEN", token)
        refused = command("live", "study", "--host", "0.0.0.0")
        assert refused.returncode == 2 and "EVOEMO_TOKEN" in refused.stderr and not Path("study").exists()


def test_a_token_guards_every_call_and_node_can_use_it(monkeypatch, node):
    monkeypatch.setenv("EVOEMO_TOKEN", TOKEN)
    with serving("study", "--set", "control=0", name="live") as address:
        for given, status in (
            ({}, 401),
            ({"authorization": "Bearer wrong"}, 401),
            ({"authorization": f"Bearer {TOKEN}"}, 200),
        ):
            with client(address, host="behind-a-proxy.test", **given) as http:
                assert [http.get(path).status_code for path in ("summary", "openapi.json")] == [status] * 2
        printed = node(EXAMPLES / "live_agent.mjs", address).splitlines()
    assert [line[:7] for line in printed] == ["1 Speak", "2 Speak", "3 Speak", "{ store"]
    assert rows("study", "SELECT listed_price, reward FROM conversations") == [(1000, 100)]
    assert not any(TOKEN.encode() in file.read_bytes() for file in Path("study").iterdir())


def test_a_fixed_policy_takes_the_same_calls_and_says_that_it_keeps_nothing(node):
    with serving(policy_file(), name="live") as address:
        printed = node(EXAMPLES / "live_agent.mjs", address).splitlines()
    fear = evoemo.load_policy("best.json").instructions["fear"]
    assert printed == [f"1 {fear}", f"2 {fear}", f"3 {fear}", "{ stored: false }"]
    assert [file.name for file in Path().iterdir()] == ["best.json"]
    assert "does not exist" in command("live", "other.json", "--port", 0).stderr


@pytest.mark.slow
@pytest.mark.parametrize("is_fixed", [False, True])
def test_a_real_mcp_client_negotiates(is_fixed):
    from mcp import Client, StdioServerParameters

    served = [policy_file()] if is_fixed else ["study", "--set", "control=0"]
    arguments = ["-m", "evoemo", "live", *served, "--mcp"]

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=Path.cwd())) as mcp:
            calls = [
                ("start", {"id": "17", "listed_price": 1000}),
                ("advance", {"id": "17", "seller_price": 900, "seller_message": "null", "seller_emotion": "anger"}),
                ("advance", {"id": "other"}),
                ("finish", {"id": "17", "reward": 0.3}),
                ("summary", {}),
            ]
            return (await mcp.list_tools()).tools, [await mcp.call_tool(*call) for call in calls]

    with ThreadPoolExecutor() as pool:  # the browser's tests leave an event loop running in this thread
        tools, (first, second, unknown, receipt, summary) = pool.submit(asyncio.run, session()).result()
    assert [tool.name for tool in tools] == ["start", "advance", "finish", "summary"]
    assert [one.structured_content["turn"] for one in (first, second)] == [1, 2]
    assert second.structured_content["instruction"].startswith("Speak")
    assert unknown.is_error and "No conversation 'other'" in unknown.content[0].text
    assert receipt.structured_content == {"stored": not is_fixed}
    assert summary.structured_content.get("negotiations") == (None if is_fixed else 1)


@pytest.mark.slow
def test_the_example_agent_learns_to_be_warm():
    done = command("study", 1000, program=EXAMPLES / "live_agent.py")
    assert done.stdout == "Against the control: better\nThe best policy opens with: happiness\n", done.stderr
