"""--version, --help and shell completion."""

import json
import re
import subprocess

import pytest


def commands(octopir):
    listing = octopir("--help").stdout.decode().partition("Subcommands:")[2]
    return re.findall(r"^  (\w+) ", listing, re.M)


def complete(octopir, *words):
    """What bash offers for the last of these words."""
    script = octopir("completion", "bash").stdout.decode()
    script += 'COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _octopir; echo "${COMPREPLY[@]}"'
    shell = ["bash", "-c", script, "bash", "octopir", *words]
    return subprocess.check_output(shell, text=True).split()


def test_the_version_is_the_projects(octopir, root):
    version = re.search(r"project\(octopir VERSION (\S+)", (root / "CMakeLists.txt").read_text())[1]
    assert octopir("--version").stdout.decode().startswith(f"octopir {version} (")


def test_every_command_has_an_example_and_completes_its_options(octopir):
    names = commands(octopir)
    assert {"run", "get", "completion"} <= set(names) <= set(complete(octopir, ""))
    for name in names:
        usage, _, example = octopir(name, "--help").stdout.decode().partition("Example:")
        assert f"octopir {name}" in example
        spellings = re.findall(r"^ +(-[-\w,]+)", usage, re.M)
        assert set(",".join(spellings).split(",")) == set(complete(octopir, name, "-"))


def test_schemes_are_completed(octopir):
    names = [scheme["name"] for scheme in json.loads(octopir("schemes", "--json").stdout)]
    assert complete(octopir, "get", "--scheme", "") == ["auto", *names]


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["sy"], ["synth"]),
        (
            ["run", "a.toml", "--set", "scheme.mod"],
            ["scheme.mode=", "scheme.moduli=", "scheme.modulus_bits="],
        ),
        (["run", "a"], []),
    ],
)
def test_completions(octopir, words, offered):
    assert complete(octopir, *words) == offered


def test_another_shell_is_refused(octopir):
    assert "choose bash or zsh" in octopir.refuses("completion", "csh")
