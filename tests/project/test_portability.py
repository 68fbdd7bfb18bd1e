"""One binary must run on every x86-64 processor."""

import platform
import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


def test_code_for_one_instruction_set_is_reached_only_by_dispatch(octopir, root):
    """The linker may pick a weak symbol for every caller, and a static constructor always runs."""
    rules = (root / "kernels/CMakeLists.txt").read_text()
    suffixes = "|".join(re.findall(r"^instruction_set\((\w+)", rules, re.M))
    library = octopir.program.parents[1] / "kernels/liboctopir_kernels.a"
    listing = subprocess.check_output(["nm", "-AC", "--defined-only", library], text=True)
    symbols = re.findall(rf":((?:{suffixes})\.cpp)\.o:\w+ (\w) (.*)", listing)
    variants = {
        path.name for path in root.glob("kernels/*/*.cpp") if re.fullmatch(suffixes, path.stem)
    }
    assert {file for file, _, _ in symbols} == variants
    leaks = [
        f"{file}: {name}"
        for file, kind, name in symbols
        if kind == "W" or name.startswith("_GLOBAL__sub_I")
    ]
    assert leaks == []


@pytest.fixture(params=["qemu64", "Haswell"])
def emulated(request, octopir):
    """Runs a built program on a processor without AVX, or on one without AVX-512."""
    if not shutil.which("qemu-x86_64"):
        pytest.skip("needs qemu-user")

    def run(program, *arguments):
        command = ["qemu-x86_64", "-cpu", request.param, octopir.program.with_name(program)]
        return subprocess.check_output(
            [*command, *arguments], cwd=octopir.directory, env=octopir.environment, timeout=900
        )

    return run


@pytest.mark.full
def test_kernels_match_their_references_on_older_processors(emulated):
    report = emulated("octopir-kernels", "--check")
    assert b"cases match the reference" in report
    assert b"skipped, needs other instructions" in report


@pytest.mark.full
@pytest.mark.parametrize("scheme", ["chor", "dj-hybrid"])
def test_a_record_comes_back_on_older_processors(emulated, octopir, scheme):
    (octopir.directory / "words.txt").write_text("alpha\nbeta\ngamma\n")
    octopir("pack", "words.txt", "-o", "words.h5")
    assert emulated("octopir", "get", "words.h5", "--index", "1", "--scheme", scheme) == b"beta"
