import asyncio
import http.client
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest
from libretranslatepy import LibreTranslateAPI
from serving import served
from tiny import TEST_GERMAN

from tandem_mt.server.app import MAX_REQUESTS
from tandem_mt.server.batching import Batcher

ASK = {"q": "Hund rot klein", "source": "de", "target": "en"}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def address(trained):
    with served(trained) as (address, _):
        yield address


def connect(address):
    return http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)


def answer(connection):
    response = connection.getresponse()
    content = json.load(response)
    connection.close()
    return response.status, content


def post(address, body, headers=JSON, route="/translate"):
    connection = connect(address)
    connection.request("POST", route, json.dumps(body) if isinstance(body, dict) else body, headers)
    return answer(connection)


def begin(address, length):
    """A request whose body is still to come."""
    connection = connect(address)
    connection.request("POST", "/translate", headers=JSON | {"Content-Length": str(length)})
    return connection


def test_a_libretranslate_client_works_unchanged(address):
    client = LibreTranslateAPI(address)
    assert client.translate("Hund läuft groß", "de", "en") == "dog runs big"
    assert client.translate("dog runs big", "auto", "de") == "Hund läuft groß"
    assert client.detect("Katze schläft klein")[0]["language"] == "de"
    assert client.languages() == [
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": ["de"]},
    ]


def test_a_list_with_a_blank_key_and_regional_codes(address):
    asked = {"q": ["Hund rot klein\r\n\nKatze blau groß", ""], "source": "auto", "target": "en-GB", "api_key": ""}
    status, reply = post(address, asked)
    assert (status, reply["translatedText"]) == (200, ["dog red small\r\n\ncat blue big", ""])
    assert [found["language"] for found in reply["detectedLanguage"]] == ["de", "de"]
    assert 50 < reply["detectedLanguage"][0]["confidence"] <= 100


def test_html_alternatives_flags_and_multipart(address):
    page = '<p title="">Hund rot klein</p><script>Hund</script>'
    assert post(address, ASK | {"q": page, "format": "html"})[1]["translatedText"] == page.replace(
        "Hund rot klein", "dog red small"
    )
    _, reply = post(address, ASK | {"alternatives": 2})
    assert len({reply["translatedText"], *reply["alternatives"]}) == 1 + len(reply["alternatives"]) > 1
    assert "split" in post(address, ASK | {"q": " ".join(TEST_GERMAN)})[1]["flags"]
    form = (
        "".join(f'--b\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n' for k, v in ASK.items()) + "--b--"
    )
    assert (
        post(address, form, {"Content-Type": "multipart/form-data; boundary=b"})[1]["translatedText"] == "dog red small"
    )


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        ({"source": "de", "target": "en"}, JSON, "q"),
        (ASK | {"q": 3}, JSON, "q"),
        (ASK | {"q": ["a", None]}, JSON, "q"),
        (ASK | {"q": "\ud800"}, JSON, "UTF-8"),
        (ASK | {"target": "fr"}, JSON, "fr is not supported"),
        (ASK | {"format": "pdf"}, JSON, "format"),
        (ASK | {"alternatives": 10**6}, JSON, "alternatives"),
        ("[1]", JSON, "JSON object"),
        ("[" * 100_000, JSON, "not valid JSON"),
        ("q=caf%e9&source=de&target=en", {}, "UTF-8"),
        ("nonsense", {"Content-Type": "multipart/form-data"}, "boundary"),
    ],
    ids=range(11),
)
def test_a_malformed_request_gets_400(address, body, headers, cause):
    status, reply = post(address, body, headers)
    assert status == 400
    assert cause in reply["error"]


def test_an_oversized_request_gets_413_before_it_is_whole(address):
    assert answer(begin(address, 10**9))[0] == 413
    endless = connect(address)
    endless.request("POST", "/translate", headers=JSON | {"Transfer-Encoding": "chunked"})
    endless.send((b"10000\r\n" + b" " * 0x10000 + b"\r\n") * 16)
    assert answer(endless)[0] == 413


def test_overload_gets_429_and_passes(address):
    body = json.dumps(ASK).encode()
    at_work = [begin(address, len(body)) for _ in range(MAX_REQUESTS)]
    assert 429 in (post(address, ASK)[0] for _ in range(100))
    for connection in at_work:
        connection.send(body)
    assert {answer(connection)[0] for connection in at_work} <= {200, 429}
    assert post(address, ASK)[0] == 200


def test_concurrent_clients_each_get_their_own_translation(address, trained):
    with ThreadPoolExecutor(32) as clients:
        replies = clients.map(lambda line: post(address, ASK | {"q": line})[1]["translatedText"], TEST_GERMAN * 3)
    assert list(replies) == trained.translate(TEST_GERMAN) * 3


def test_requests_that_come_during_a_batch_share_the_next_and_survive_its_failure():
    batches, go_on = [], threading.Event()

    def translate(lines):
        batches.append(lines)
        go_on.wait()
        return [line.upper() for line in lines]

    async def scenario():
        batcher = Batcher(translate)
        first = asyncio.create_task(batcher([None]))
        while not batches:
            await asyncio.sleep(0.01)
        later = asyncio.gather(batcher(["a"]), batcher(["b", "c"]))
        await asyncio.sleep(0)
        go_on.set()
        with pytest.raises(AttributeError):
            await first
        return await later

    assert asyncio.run(scenario()) == [["A"], ["B", "C"]]
    assert batches[1:] == [["a", "b", "c"]]


def test_a_private_server_does_not_answer_under_another_name(address):
    assert post(address, ASK, JSON | {"Host": "attacker.example"})[0] == 403


def test_a_key_is_needed_text_is_not_logged_and_sigterm_lets_requests_finish(trained):
    with served(trained, "--api-key", "sésame") as (address, process):
        for key in (None, "wrong"):
            with pytest.raises(HTTPError, match="403"):
                LibreTranslateAPI(address, key).translate("Hund rot klein", "de", "en")
        body = json.dumps(ASK | {"api_key": "sésame"}).encode()
        running = begin(address, len(body))
        assert post(address, ASK | {"api_key": "sésame"}, route="/translate?note=Hund")[0] == 200
        process.send_signal(signal.SIGTERM)
        with pytest.raises(ConnectionError):
            while True:
                post(address, ASK)
        running.send(body)
        assert answer(running)[1]["translatedText"] == "dog red small"
        assert (process.wait(), process.stderr.read()) == (0, "")
