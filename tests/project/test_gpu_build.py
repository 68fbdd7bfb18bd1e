"""What nvcc makes of the kernels, and the builds of kernels/ with a toolkit and without."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

# 1,024 threads leave each 64 registers, and this keeps 128 values alive.
GREEDY = """
__global__ void __launch_bounds__(1024) greedy(volatile unsigned* words) {
  unsigned kept[128];
#pragma unroll
  for (int i = 0; i < 128; ++i) kept[i] = words[i];
#pragma unroll
  for (int i = 0; i < 128; ++i) words[i] = kept[127 - i];
}
"""


@pytest.fixture
def commands(octopir):
    """For each .cu file, the build's own nvcc command, without its files and architectures."""
    database = octopir.program.parents[1] / "compile_commands.json"
    found = {}
    for entry in json.loads(database.read_text()) if database.exists() else []:
        if entry["file"].endswith(".cu"):
            words = shlex.split(entry["command"].split(" -x cu ")[0])
            found[entry["file"]] = [word for word in words if "--generate-code" not in word]
    if not found:
        pytest.skip("needs a build with CUDA and compile_commands.json")
    return found


def compiled(command, source, architecture, *options):
    arguments = [*command, f"-arch={architecture}", *options, "-cubin", source, "-o", os.devnull]
    return subprocess.run(arguments, capture_output=True, text=True, check=False)


def test_the_build_objects_to_a_kernel_that_spills(commands, tmp_path):
    """So a build with warnings as errors has no spill on any of its architectures."""
    (tmp_path / "greedy.cu").write_text(GREEDY)
    command = next(iter(commands.values()))
    done = compiled(command, tmp_path / "greedy.cu", "sm_80")
    assert "Registers are spilled to local memory" in done.stderr
    assert (done.returncode != 0) == any("all-warnings" in word for word in command)


@pytest.mark.full
@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
def test_no_kernel_spills_registers(commands, root, architecture):
    assert {Path(source).parts[-2:] for source in commands} == {
        source.parts[-2:] for source in (root / "kernels").rglob("*.cu")
    }
    for source, command in commands.items():
        report = compiled(command, source, architecture, "-Xptxas=-v").stderr
        spills = re.findall(r"(\d+) bytes spill (?:stores|loads)", report)
        assert set(spills) == {"0"}, report


@pytest.mark.full
def test_one_command_builds_the_kernels_and_asks_for_a_gpu(commands, root, tmp_path):
    shutil.copytree(root / "kernels", tmp_path / "a copy/kernels")
    done = subprocess.run(
        [tmp_path / "a copy/kernels/check-gpu.sh"],
        env=os.environ
        | {"CUDAARCHS": "75", "CUDA_VISIBLE_DEVICES": "", "OCTOPIR_BUILD_DIR": str(tmp_path / "b")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 4
    assert "octopir-kernels: error: there is no GPU" in done.stderr
    assert "built without CUDA" not in done.stderr
