"""Every kernel through NVRTC, which needs no GPU."""

import re
from importlib.resources import files

import pytest

from gpu_kernels import poker
from gpu_kernels.device import PROBE
from gpu_kernels.program import COMPILE_OPTIONS, Program, read_source
from solver.blackjack import cuda_kernels

nvrtc = pytest.importorskip("cuda.bindings.nvrtc", reason="needs the test extra, on Linux")

PROGRAMS = {"probe.cu": PROBE, "blackjack.cu": cuda_kernels.program(), "poker.cu": poker.PROGRAM}


def compile_log(program, architecture):
    """Whether the program compiles to machine code, and what the compiler says."""
    _, handle = nvrtc.nvrtcCreateProgram(program.source.encode(), b"kernels.cu", 0, [], [])
    # CuPy adds -ftz=true to every compilation.
    options = [*COMPILE_OPTIONS, "-ftz=true", f"--gpu-architecture={architecture}", "-Xptxas=-v"]
    (status,) = nvrtc.nvrtcCompileProgram(handle, len(options), [option.encode() for option in options])
    log = b" " * nvrtc.nvrtcGetProgramLogSize(handle)[1]
    nvrtc.nvrtcGetProgramLog(handle, log)
    nvrtc.nvrtcDestroyProgram(handle)
    return status == nvrtc.nvrtcResult.NVRTC_SUCCESS, log.decode()


def test_every_source_file_is_listed():
    sources = {entry.name for entry in files("gpu_kernels").iterdir() if entry.name.endswith(".cu")}
    assert {name: program.body for name, program in PROGRAMS.items()} == {name: read_source(name) for name in sources}


@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_compiles_without_warnings_or_spills(name, architecture, monkeypatch):
    monkeypatch.setenv("CUDA_CACHE_DISABLE", "1")  # a cached compilation reports nothing
    compiled, log = compile_log(PROGRAMS[name], architecture)
    print(log)
    assert compiled
    assert "warning" not in log
    assert set(re.findall(r"Compiling entry function '(\w+)'", log)) == set(PROGRAMS[name].kernels)
    assert set(re.findall(r"(\d+) bytes (?:stack frame|spill)", log)) == {"0"}


def test_what_only_a_host_compiler_accepts_is_refused():
    compiled, log = compile_log(Program('extern "C" __global__ void fill(double* x) { *x = NAN; }'), "sm_90")
    assert not compiled
    assert "NAN" in log
