"""The manual's links and paths lead somewhere, and it names all that the program takes."""

import json
import re

FOLDERS = (
    ".ci",
    "clients",
    "docs",
    "examples",
    "inputs",
    "jobs",
    "kernels",
    "postproc",
    "src",
    "tests",
)
BUILT = "clients/web/dist"
SOURCES = ".cpp", ".hpp", ".cu", ".cuh", ".sh", ".sbatch"


def pages(root):
    return [root / "README.md", root / "postproc/README.md", *(root / "docs").rglob("*.md")]


def files(root):
    return [path for folder in FOLDERS for path in (root / folder).rglob("*") if path.is_file()]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`.*?`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.name}: {link}"


def missing_paths(text, root, known):
    """Paths from the top of the tree must exist, and a source's shorter name must end one of
    `known`. A path with a placeholder, as NAME, <name> or *, is passed over."""
    for word in re.findall(r"[\w./<>{}*~$-]+", re.sub(r"\]\([^)]*\)|https?://\S+", " ", text)):
        path = word.removeprefix("./").rstrip(".")
        if re.search(r"[<>{}*~$]|^/|^\.\w+$|(?<!\w)(?!README)[A-Z]{3}", path):
            continue
        if "/" in path and path.split("/")[0] in FOLDERS:
            if not (root / path).exists() and not path.startswith(BUILT):
                yield path
        elif path.endswith(SOURCES) and not any(name.endswith(f"/{path}") for name in known):
            yield path


def test_every_link_leads_somewhere(root):
    assert [link for page in pages(root) for link in broken_links(page)] == []


def test_the_readme_leads_to_every_page(root):
    readme = (root / "README.md").read_text()
    names = [str(page.relative_to(root)) for page in (root / "docs").rglob("*.md")]
    assert [name for name in names if f"]({name})" not in readme] == []


def test_every_path_in_the_manual_exists(root):
    known = [str(path) for path in files(root)]
    missing = {page.name: [*missing_paths(page.read_text(), root, known)] for page in pages(root)}
    assert {name: paths for name, paths in missing.items() if paths} == {}


def test_every_page_that_the_code_names_exists(root):
    code = [path for path in files(root) if path.suffix in (*SOURCES, ".py", ".toml")]
    named = [(path, re.findall(r"\bdocs/[\w/-]+\.md", path.read_text())) for path in code]
    assert [(path.name, n) for path, names in named for n in names if not (root / n).exists()] == []


def test_a_missing_path_is_seen(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/here.cpp").touch()
    text = "`src/here.cpp`, here.cpp, src/NAME.cpp, `.cu`, `src/gone/`, ere.cpp and jobs/gone.sh."
    missing = missing_paths(text, tmp_path, [str(tmp_path / "src/here.cpp")])
    assert list(missing) == ["src/gone/", "ere.cpp", "jobs/gone.sh"]


def test_a_broken_link_is_seen(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# A `b`\n[1](#a-b) [2](a.md#c) [3](d.md)")
    assert list(broken_links(page)) == ["a.md: a.md#c", "a.md: d.md"]


def test_every_key_of_the_engine_is_explained(octopir, root):
    script = octopir("completion", "bash").stdout.decode()
    keys = re.findall(r"\b(?:database|query|run|faults)\.(\w+)=", script)
    assert "repeat" in keys
    assert [key for key in keys if f"`{key}`" not in prose(root / "docs/decks.md")] == []


def test_every_scheme_has_its_security_stated(octopir, root):
    names = [scheme["name"] for scheme in json.loads(octopir("schemes", "--json").stdout)]
    assert [name for name in names if f"`{name}`" not in prose(root / "docs/security.md")] == []
