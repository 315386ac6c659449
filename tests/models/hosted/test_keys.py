"""Which key reaches which host, read off the wire for every provider that litellm has."""

import re
import socket
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import evoemo
from evoemo.errors import InputError, Stopped
from evoemo.models import ModelSettings, Request
from evoemo.models.backends.registry import backend_of
from evoemo.models.calls import TransientError
from evoemo.models.hosted.catalogue import import_litellm
from tests.loopback import Failure, JsonHandler, LoopbackServer
from tests.support import BRIEF

LOGS_IN_BY_BROWSER = ("github_copilot", "chatgpt")


class _Refuses(JsonHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.heard.append(f"{self.path} {self.headers} {body}")
        self._send(401, {"error": {"message": "Who are you?"}}, {})

    do_GET = do_POST


@pytest.fixture
def wire(monkeypatch, tmp_path):
    """A server that hears every request, whatever host it is meant for. No other socket can be reached."""
    with LoopbackServer(_Refuses) as server:
        server.heard, server.url, look_up = [], f"http://127.0.0.1:{server.server_port}/v1", socket.getaddrinfo

        def only_the_server(host, port, *more, **options):
            if (host, port) != server.server_address:
                raise socket.gaierror("not the test's server")
            return look_up(host, port, *more, **options)

        monkeypatch.setattr(socket, "getaddrinfo", only_the_server)
        for name, value in {"HOME": tmp_path, "AWS_EC2_METADATA_DISABLED": "true", "AWS_MAX_ATTEMPTS": 1}.items():
            monkeypatch.setenv(name, str(value))
        for client in map(import_module, filter(find_spec, ("httpx", "httpx2"))):

            def diverted(self, request, send=client.HTTPTransport.handle_request):
                request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=server.server_port)
                return send(self, request)

            monkeypatch.setattr(client.HTTPTransport, "handle_request", diverted)
        yield server


@cache
def secret_variables():
    roots = Path(import_litellm().__file__).parent, Path(find_spec("openai").origin).parent
    files = [*roots[0].glob("*.py"), *roots[0].glob("llms/**/*.*[yn]"), *roots[0].glob("litellm_core_utils/*.py")]
    pattern = re.compile(r'"([A-Z][A-Z0-9_]*(?:KEY|TOKEN|SECRET|PASSWORD|KEY_ID|JWT))"')
    return {name for file in (*files, *roots[1].glob("*.py")) for name in pattern.findall(file.read_text())}


def providers():
    return sorted({getattr(one, "value", one) for one in import_litellm().provider_list})


def call(wire, **settings):
    """What the server hears of a chat and of an embedding."""
    wire.heard.clear()
    for embedding in (False, True):
        with suppress(InputError, Stopped, TransientError):
            model = backend_of(ModelSettings(**settings)).open("seller", 5, embedding=embedding)
            model.complete(Request((("user", "Hello"),), max_tokens=9))
    return [*wire.heard]


def plant(monkeypatch, *names):
    for name in names:
        monkeypatch.setenv(name, f"planted-{name}-key")


def keys_in(heard, host=""):
    """Those in the requests that were meant for this host."""
    return {key for one in heard if f"Host: {host}" in one for key in re.findall(r"planted-(\w+)-key", one)}


@pytest.mark.slow
def test_no_prefix_sends_any_key_to_another_server_but_azures_own(wire, monkeypatch):
    plant(monkeypatch, *secret_variables())
    heard = {name: call(wire, model=f"{name}/m", api_base=wire.url) for name in providers()}
    leaks = {name: keys for name, text in heard.items() if (keys := keys_in(text, f"127.0.0.1:{wire.server_port}"))}
    assert leaks == {"azure": {"AZURE_API_KEY"}, "azure_text": {"AZURE_API_KEY"}}
    assert sum(map(bool, heard.values())) > 60 and all(heard[name] for name in ("custom_openai", "litellm_proxy"))


@pytest.mark.slow
def test_no_provider_borrows_openais_key_when_it_has_none(wire, monkeypatch):
    plant(monkeypatch, "OPENAI_API_KEY")
    for name in ("LITELLM_PROXY", "HOSTED_VLLM", "AZURE", "AZURE_AI", "OPENAI_LIKE"):
        monkeypatch.setenv(f"{name}_API_BASE", wire.url)
    heard = [call(wire, model=f"{name}/m") for name in providers() if name not in LOGS_IN_BY_BROWSER]
    hosts = {re.search(r"Host: (\S+)", one)[1] for requests in heard for one in requests if keys_in([one])}
    assert hosts == {"api.openai.com"}


@pytest.mark.parametrize(
    ("model", "address", "sent"),
    [
        ("openai/m", None, "OPENAI"),
        ("openai/m", "https://eu.api.openai.com/v1", "OPENAI"),
        ("anthropic/m", "https://api.anthropic.com", "ANTHROPIC"),
        ("gemini/m", "https://generativelanguage.googleapis.com/v1beta", "GEMINI"),
        ("groq/m", None, "GROQ"),
        ("groq/m", "https://api.groq.com/openai/v1", "GROQ"),
        ("openai/m", "http://api.openai.com/v1", None),
        ("openai/m", "https://api.openai.example/v1", None),
        ("openai/m", "https://api.openai.com.example/v1", None),
        ("openai/m", "https://api.groq.com/openai/v1", None),
        ("openai_like/m", "https://api.openai.com/v1", None),
        ("gemini/m", "https://storage.googleapis.com/bucket", None),
    ],
)
def test_a_providers_key_goes_to_its_own_hosts_alone(wire, monkeypatch, model, address, sent):
    plant(monkeypatch, *secret_variables() - {"GOOGLE_API_KEY"})
    heard = call(wire, model=model, api_base=address)
    assert heard and keys_in(heard) == ({f"{sent}_API_KEY"} if sent else set())


def test_an_address_in_a_models_name_gets_no_key(wire, monkeypatch):
    plant(monkeypatch, *secret_variables())
    heard = call(wire, model="huggingface/https://models.example/m")
    assert "Host: models.example" in str(heard) and not keys_in(heard, "models.example")


@pytest.mark.parametrize("variable", ["AZURE_API_KEY", "AZURE_AD_TOKEN"])
def test_azure_gets_its_key_or_its_token_at_an_address_in_the_file(wire, monkeypatch, variable):
    plant(monkeypatch, variable, "OPENAI_API_KEY")
    assert keys_in(call(wire, model="azure/mine", api_base=wire.url)) == {variable}


def test_a_provider_that_signs_in_by_itself_is_refused_another_server(server):
    with pytest.raises(InputError, match=r"would send those credentials to 127\.0\.0\.1.*buyer\.api_key_env"):
        evoemo.evolve(server.experiment(buyer={"model": "vertex_ai/gemini-2.5-flash"}), "run")


def test_a_server_that_wants_a_key_says_how_to_name_it_and_then_gets_it(server, monkeypatch):
    plant(monkeypatch, "OPENAI_API_KEY")
    server.script = lambda n, _: None if keys_in([str(server.headers[n])]) else Failure(401, "No key.")
    run = evoemo.evolve(server.experiment(**BRIEF) | {"seller": {"model": "simulated"}}, "run")
    assert "--set buyer.api_key_env=OPENAI_API_KEY" in run.summary()["reason"] and not server.answered
    monkeypatch.setenv("WRONG", "not-the-one")
    assert "refused the key" in evoemo.resume(run, {"buyer.api_key_env": "WRONG"}).summary()["reason"]
    assert evoemo.resume(run, {"buyer.api_key_env": "OPENAI_API_KEY"}).status == "finished"


@pytest.mark.parametrize(
    "settings",
    [
        {"options": {"prompt_cache_key": "run-1", "extra_body": {"stop_token_ids": [2], "eos_token": "</s>"}}},
        {"options": {"extra_body": {"return_token_ids": True, "thinking_token_budget": 9, "keywords": "a"}}},
        {"headers": {"Idempotency-Key": "1", "X-Author": "me"}},
    ],
)
def test_a_name_that_only_looks_like_a_secrets_is_taken(settings):
    assert ModelSettings(**settings).model_dump(include=set(settings)) == settings


@pytest.mark.parametrize("name", ["api_key", "aws_session_token", "Authorization", "cache_key_secret", "client_secret"])
def test_a_secrets_name_is_still_refused(name):
    for settings in ({"options": {"extra_body": {name: "x"}}}, {"headers": {name: "x"}}):
        with pytest.raises(ValueError, match="secret"):
            ModelSettings(**settings)
