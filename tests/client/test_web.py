"""The module for the web, under Node; and the example page, in Chromium."""

import contextlib
import gzip
import json
import os
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from chromium import Chromium
from conftest import ROOT
from fleet import ABSENT, RECORDS, dead_fixture, fleet_fixture, forged, urls_of  # noqa: F401
from servers import wait_until

pytestmark = pytest.mark.full

DIST = ROOT / "clients/web/dist"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = Path(os.environ.get("OCTOPIR_WEB_TOOLS") or CACHE / "octopir/web")
NODE = shutil.which("node") or TOOLS / "checkers/bin/node"
PRELUDE = """
    const text = (record) => record && new TextDecoder().decode(record);
    const outcome = (promise) => promise.then(text, (error) => [error.status, error.message]);
    const ask = (urls, options, key = "CDG") =>
      outcome(Client.connect(urls, options).then((client) => client.get(key)));
"""


@pytest.fixture(scope="module", autouse=True)
def built():
    subprocess.run([ROOT / "clients/web/build.sh"], check=True)


def node(body, module=DIST / "index.js", cwd=None, **values):
    """What the body of an async function returns. Clients that stay open must not hold Node up."""
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ Client, decode }} from "{module}";
        const {{ {", ".join(values)} }} = {json.dumps(values, default=str)};
        {PRELUDE}
        console.log(JSON.stringify(await (async () => {{ {body} }})()));"""
    command = [NODE, "--input-type=module", "--eval", script]
    return json.loads(subprocess.check_output(command, cwd=cwd, timeout=300))


def test_it_is_under_a_megabyte():
    files = [*DIST.glob("*.js"), DIST / "octopir.wasm"]
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) <= 1_000_000


def test_its_package_is_whole(fleet, tmp_path):
    (package,) = (ROOT / "build/web").glob("octopir-client-*.tgz")
    with tarfile.open(package) as archive:
        assert "package/dist/index.d.ts" in archive.getnames()
        assert "dependencies" not in json.load(archive.extractfile("package/package.json"))
    home = tmp_path / "node_modules/octopir-client"
    home.mkdir(parents=True)
    subprocess.run(["tar", "xf", package, "--strip-components=1"], cwd=home, check=True)
    found = node("return ask(urls)", "octopir-client", tmp_path, urls=fleet.urls("dpf"))
    assert found.encode() == RECORDS["CDG"]

    (tmp_path / "use.mts").write_text("""
        import { Client } from "octopir-client";
        const client = await Client.connect(["https://a.example"], { timeout: 3 });
        export const record: Uint8Array | null = await client.get("Europe/Paris");
        // @ts-expect-error
        await client.getIndex("7");""")
    tsc = NODE, TOOLS / "checkers/lib/node_modules/typescript/bin/tsc", "--strict", "--noEmit"
    subprocess.run([*tsc, "--module", "nodenext", "use.mts"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("version", [1, 2])
def test_it_decodes_the_golden_messages(octopir, version):
    secrets = sorted((ROOT / f"tests/golden/messages-v{version}").glob("*/secret"))
    lookups = [[secret, *secret.parent.glob("reply.*")] for secret in secrets]
    body = """
        const files = lookups.map((paths) => paths.map((path) => readFileSync(path)));
        const found = await Promise.all(files.map(([secret, ...rest]) => decode(secret, rest)));
        return found.map(([record]) => [...record]);"""
    expected = [list(octopir("decode", *files).stdout) for files in lookups]
    assert len(expected) >= 3 and all(expected)
    assert node(body, lookups=lookups) == expected


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("scheme", ["inspire", "dpf"])
def test_it_looks_keys_up(fleet, scheme, version):
    body = """
        const client = await Client.connect(urls);
        const each = Promise.all(keys.slice(0, 4).map((key) => client.get(key)));
        const many = client.getMany(keys);
        client.close();
        const late = await outcome(client.get("CDG"));
        return [(await each).map(text), (await many).map(text), late];"""
    keys = [ABSENT, *list(RECORDS)[: 300 if scheme == "dpf" else 5]]
    expected = [RECORDS[key].decode() if key in RECORDS else None for key in keys]
    each, many, closed = node(body, urls=fleet.urls(scheme, version), keys=keys)
    assert (each, many, closed[0]) == (expected[:4], expected, 2)


@pytest.mark.parametrize("scheme", ["chor", "goldberg", "simplepir", "xpir", "trivial"])
def test_it_has_every_light_scheme(fleet, scheme):
    rows = bytes(range(256)) * 16
    flags = "--record-bytes", 4, "--layout", "paged", "--force"
    fleet.octopir("pack", "-", *flags, "-o", f"{scheme}.h5", stdin=rows)
    count = {"chor": 2, "goldberg": 4}.get(scheme, 1)
    urls = urls_of([fleet.start(f"{scheme}.h5", "--scheme", scheme) for _ in range(count)])
    body = """
        const client = await Client.connect(urls);
        return [[...(await client.getIndex(7))], await outcome(client.getIndex(2n ** 32n + 7n))];"""
    record, beyond = node(body, urls=urls)
    assert record == [28, 29, 30, 31] and beyond[0] == 2


def test_keys_have_their_unicode_form_and_rows_their_names(fleet):
    flags = "--format", "csv", "--key", "city", "--ignore-case", "--layout", "paged"
    fleet.octopir("pack", "-", *flags, "-o", "u.h5", stdin="code,city\nZRH,Zürich\n".encode())
    body = """
        const client = await Client.connect(urls);
        const rows = await client.getRows("ZU\\u0308RICH");
        return [rows, await client.getRows("x"), client.info.columns];"""
    found = node(body, urls=urls_of(fleet.several("u.h5")))
    assert found == [[{"code": "ZRH", "city": "Zürich"}], None, ["code", "city"]]


def test_failures_have_their_statuses(fleet, dead):
    first, second = fleet.of("dpf")
    redirecting = fleet.stand_in(lambda path, _: (307, b"", ("Location", second.url + path)))
    over = threading.Event()
    silent = fleet.changing(second, "answer", lambda reply: (over.wait(), reply)[1])
    cases = [
        (3, "", fleet.changing(second, "answer", forged).url, {}),
        (3, "", fleet.changing(second, "answer", lambda reply: reply[:-1]).url, {}),
        (3, "sent more", fleet.changing(second, "answer", lambda reply: reply * 300).url, {}),
        (3, "digest", second.url, {"digest": fleet.digest(1)}),
        (4, dead, dead, {}),
        (4, "in time", silent.url, {"timeout": 1}),
        (2, "redirects", redirecting.url, {}),
        (2, first.url, first.url + "/", {}),
        (2, first.url, first.url.replace("127.0.0.1", "localhost"), {}),
        (2, "loopback only", dead.replace("127.0.0.1", "0.0.0.0"), {}),
        (2, "not a server's URL", "nowhere", {}),
        (2, "not a server's URL", f"https://me:{ABSENT}@127.0.0.1:port", {}),
        (2, "no '?' or '#'", f"{second.url}/?token={ABSENT}", {}),
        (2, "chor", second.url, {"scheme": "chor"}),
        (2, "memory_bytes", second.url, {"settings": {"run.memory_bytes": "8 GiB"}}),
        (2, "diggest", second.url, {"diggest": "0"}),
        (2, "Ed25519", second.url, {"trust": "rubbish"}),
    ]
    body = """
        const found = [];
        for (const [, , url, options] of cases) found.push(await ask([first, url], options, key));
        return found;"""
    try:
        found = node(body, cases=cases, first=first.url, key=ABSENT)
    finally:
        over.set()
    for (status, words, *_), (got, message) in zip(cases, found, strict=True):
        assert got == status and words in message and ABSENT not in message


def test_it_checks_signatures_and_remembers_versions(fleet):
    old, new, signer = fleet.signed_versions("web")
    other = fleet.signed_versions("other")[2]
    (fleet.octopir.directory / "token").write_text("sesame")
    older, newer = (fleet.start(path, "--token-file", "token") for path in (old, new))
    turns = []

    def respond(path, body):  # each client's terms come from the next server
        if "terms" in path:
            turns.append([older, newer, older, older, older][len(turns)])
        return turns[-1].request(path, body, {"Authorization": "Bearer sesame"})

    body = """
        const kept = new Map();
        const storage = { getItem: (key) => kept.get(key), setItem: (key, v) => kept.set(key, v) };
        return [
          await ask(url, { trust, storage }, "NEW"),
          await ask(url, { trust, storage }, "NEW"),
          (await ask(url, { trust, storage }))[0],
          await ask(url, { trust, storage: null, name: "airports" }, "NEW"),
          (await ask(url, { trust: other, storage: null }))[0],
          await ask(direct, { tokens: "sesame" }, "NEW"),
          (await ask(direct))[0],
        ];"""
    keys = {"trust": signer.read_text(), "other": other.read_text()}
    found = node(body, url=fleet.stand_in(respond).url, direct=newer.url, **keys)
    assert found == [None, "NEW,Orleans\n", 3, None, 3, "NEW,Orleans\n", 2]


def test_an_old_client_does_not_erase_what_a_newer_one_remembers(fleet):
    old, new, signer = fleet.signed_versions("tabs")
    older, newer = (fleet.start(path, "--scheme", "trivial") for path in (old, new))
    turns = []

    def respond(path, body):  # only the second client's terms are new
        turns.extend([path] * ("terms" in path))
        return (newer if len(turns) == 2 and not body else older).request(path, body)

    body = """
        const kept = new Map();
        const storage = { getItem: (key) => kept.get(key), setItem: (key, v) => kept.set(key, v) };
        const first = await Client.connect(url, { trust, storage });
        (await Client.connect(url, { trust, storage })).close();
        await first.get("CDG");
        first.close();
        return ask(url, { trust, storage });"""
    status, message = node(body, url=fleet.stand_in(respond).url, trust=signer.read_text())
    assert status == 3 and "older than version 2" in message


@pytest.fixture(scope="module")
def address(fleet):
    """That which the example's one command prints."""
    environment = fleet.octopir.environment | {"OCTOPIR": str(fleet.octopir.program)}
    command = [ROOT / "examples/web/run.sh"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as example:
        try:
            yield example.stdout.readline().split()[1]
        finally:
            example.terminate()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with contextlib.closing(Chromium(tmp_path_factory.mktemp("profile"))) as started:
        yield started


def submit(browser):
    """The text of the page, once the lookup is over."""
    browser.press("Enter")
    wait_until(lambda: browser.evaluate("form.ariaBusy") == "false")
    return browser.evaluate("document.body.innerText")


def look_up(browser, key):
    browser.evaluate("key.focus(), key.select()")
    browser.type(key)
    return submit(browser)


def test_the_page_works_by_keyboard_on_a_phone(browser, address):
    browser.open(address, 360, 700, phone=True)
    wait_until(lambda: browser.evaluate("document.activeElement.id") == "key")
    browser.type("b8:27:eb:12:34:56")
    shown = submit(browser)
    assert "Raspberry Pi Foundation" in shown and "With inspire" in shown
    assert shown.count("your IP address, and") == 1

    browser.press("Tab", "Tab", "ArrowRight", "Tab")
    shown = submit(browser)
    assert "Raspberry Pi Foundation" in shown and "With dpf" in shown
    assert shown.count("your IP address, and") == 2
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360

    sizes = browser.evaluate("[sent.textContent, received.textContent]")
    assert "020000 is not in the database" in look_up(browser, "020000")
    assert browser.evaluate("[sent.textContent, received.textContent]") == sizes


def test_the_page_refuses_forgeries_and_shows_markup_as_text(browser, address, fleet):
    page = address.partition("?")[0]
    origin = f"http://{urlsplit(page).netloc}"
    allowing = "Access-Control-Allow-Origin", origin
    for scheme, names in ("inspire", ["one"]), ("dpf", ["first", "second"]):

        def ask(key, urls, names=names):
            browser.open(f"{page}?" + "&".join(map("{}={}".format, names, urls)))
            return look_up(browser, key)

        *others, last = servers = fleet.several(fleet.database(2), scheme, "--allow-origin", origin)
        assert "<img src=x onerror=alert(1)>" in ask("XSS", urls_of(servers))
        assert browser.evaluate("document.images.length") == 0
        assert "is not in the database" in look_up(browser, ABSENT)

        shown = ask("CDG", urls_of([*others, fleet.changing(last, "answer", forged, allowing)]))
        assert "forged or damaged" in shown and "Paris" not in shown
        assert f"--allow-origin names {origin}" in ask("CDG", fleet.urls(scheme))
