from pathlib import Path

from evoemo.policy import baselines
from tests.loopback import Said
from tests.processes import command

EXAMPLE = Path(__file__).parent.parent / "examples" / "own_agent.py"


def test_the_example_adds_a_policy_to_a_plain_chat_loop(server, monkeypatch):
    to_fear = baselines()["uniform"].model_copy(update={"transitions": ((0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0),) * 7})
    Path("best.json").write_text(to_fear.model_dump_json())
    server.script = lambda *_: Said("How about $200?")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    done = command("best.json", "openai/buyer", program=EXAMPLE, input="It's $400.\n$350, then.\n")
    assert done.stdout.splitlines() == ["(neutral) 'How about $200?'", "(fear) 'How about $200?'"], done.stderr
    sent = [(body["messages"][-1]["content"], body["temperature"]) for body in server.requests]
    assert sent == [(to_fear.instructions["neutral"], 0.7), (to_fear.instructions["fear"], 0.7 * 0.95)]
