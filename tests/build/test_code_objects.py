# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the mock runtime cannot show: that the embedded AMD code loads and rounds as C does."""

import os
import re
import shutil
import subprocess
from math import ceil
from typing import NamedTuple

import pytest

LDS_LIMIT = 64 << 10
KERNARG_LIMIT = 4 << 10
# LLVM 19 cannot disassemble these.
RECENT = ("gfx95", "gfx125")


class Unit(NamedTuple):
    """A compute unit, with 64 KB of shared memory. Registers are those of one lane of a SIMD."""

    simds: int
    wave: int
    waves: int  # that a SIMD can hold
    registers: int
    register_step: int


UNITS = {
    "gfx906": Unit(4, 64, 10, 256, 4),
    "gfx942": Unit(4, 64, 8, 512, 8),
    "gfx1100": Unit(2, 32, 16, 1536, 24),
    "sm_75": Unit(4, 32, 8, 512, 8),
}
LEAST_BLOCKS = 2


def built_for(build_dir, arch, otherwise):
    names = re.findall(rf"{arch}/\w+\.image", (build_dir / "gen/image_list.h").read_text())
    if not names:
        pytest.skip(otherwise)
    return [build_dir / "kernels" / name for name in names]


@pytest.fixture(scope="module")
def images(build_dir):
    return built_for(build_dir, r"gfx\w+", "GPU_ARCH names no AMD GPU")


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_elf(images, *options):
    """Pairs of an image and what readelf says of it."""
    texts = re.split(r"^File: .*", output("llvm-readelf-19", *options, *images), flags=re.MULTILINE)
    return zip(images, texts[1:], strict=True)


def disassemble(images, module):
    chosen = [image for image in images if image.stem == module]
    assert chosen
    return [(image, output(tool_for("llvm-objdump", image), "-d", image)) for image in chosen]


def tool_for(name, image):
    if not image.parent.name.startswith(RECENT):
        return f"{name}-19"
    found = [f"{name}-{n}" for n in (22, 21, 20) if shutil.which(f"{name}-{n}")]
    assert found, f"{image} needs {name}-22: install llvm-22"
    return found[0]


def kernels_in(images):
    """For each kernel: where it is, its metadata's text, and the fields of that."""
    for image, text in read_elf(images, "--notes"):
        kernels = re.split(r"^  - (?=\.)", text, flags=re.MULTILINE)[1:]
        assert kernels, image
        for kernel in kernels:
            fields = dict(re.findall(r"\.(\w+): +(\S+)", kernel))
            yield f"{fields['name']} in {image}", kernel, fields


def descriptors_in(images):
    """For each kernel: where it is, and the 64 bytes that tell the GPU how to start it."""
    for image, text in read_elf(images, "--dyn-syms"):
        data = image.read_bytes()
        found = re.findall(r": (\w+) +64 OBJECT .* (\w+)\.kd", text)
        assert found, image
        # A descriptor is in the first segment, where addresses are offsets into the file.
        for address, name in found:
            yield f"{name} in {image}", data[int(address, 16) :][:64]


@pytest.fixture(scope="module")
def ptx_files(build_dir):
    return built_for(build_dir, "sm_75", "GPU_ARCH does not name sm_75")


def assembled(ptx, arch):
    """For each kernel: its name, its registers, and its bytes of shared memory and of spills."""
    if not shutil.which("ptxas"):
        pytest.skip("there is no ptxas")
    command = ["ptxas", "-v", "-arch", arch, ptx, "-o", os.devnull]
    report = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True).stderr
    kernels = report.split("Compiling entry function '")[1:]
    assert kernels, report
    for kernel in kernels:
        units = ("registers", "bytes smem", "bytes spill stores")
        numbers = [re.search(rf"(\d+) {unit}", kernel) for unit in units]
        yield kernel.split("'")[0], *(int(found[1]) if found else 0 for found in numbers)


def blocks_that_fit(arch, threads, registers, shared):
    unit = UNITS[arch]
    allocated = ceil(registers / unit.register_step) * unit.register_step
    waves = unit.simds * min(unit.waves, unit.registers // allocated)
    return min(waves // ceil(threads / unit.wave), LDS_LIMIT // max(shared, 1))


def test_nothing_is_left_for_the_loader_to_find(images):
    for image, text in read_elf(images, "--dyn-syms"):
        assert ".kd" in text, image
        assert re.findall(r" UND +(\S+)", text) == [], image


def test_kernels_take_their_arguments_and_a_counter_and_fit_the_gpu(images):
    for where, kernel, fields in kernels_in(images):
        # Hidden arguments are for AMD's device library, and differ between runtimes.
        assert re.findall(r"value_kind: +(\w+)", kernel) == ["by_value", "global_buffer"], where
        assert int(fields["kernarg_segment_size"]) <= KERNARG_LIMIT, where
        assert int(fields["group_segment_fixed_size"]) <= LDS_LIMIT, where


def test_no_kernel_uses_scratch_or_spills(images):
    """docs/kernels.md has the usual causes and their cures."""
    costs = ("private_segment_fixed_size", "sgpr_spill_count", "vgpr_spill_count")
    found = [
        f"{where}: {cost} is {fields[cost]}"
        for where, _, fields in kernels_in(images)
        for cost in costs
        if int(fields[cost])
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize("arch", [arch for arch in UNITS if arch.startswith("gfx")])
def test_two_blocks_fit_an_amd_compute_unit(images, arch):
    """A block that is alone leaves the unit idle at each barrier, and while it waits for memory."""
    chosen = [image for image in images if image.parent.name == arch]
    if not chosen:
        pytest.skip(f"GPU_ARCH does not name {arch}")
    needs = ("max_flat_workgroup_size", "vgpr_count", "group_segment_fixed_size")
    found = [
        f"{where}: {', '.join(f'{need} is {fields[need]}' for need in needs)}"
        for where, _, fields in kernels_in(chosen)
        if blocks_that_fit(arch, *(int(fields[need]) for need in needs)) < LEAST_BLOCKS
    ]
    assert not found, "\n".join(found)


def test_two_blocks_fit_a_turing_multiprocessor(images, ptx_files):
    """PTX has only the limit from VH_ROOM_FOR, so a block's size is taken from AMD's code."""
    found = []
    for ptx in ptx_files:
        if ".target sm_75" not in ptx.read_text():
            continue
        twins = [image for image in images if image.stem == ptx.stem][:2]
        threads = {f["name"]: int(f["max_flat_workgroup_size"]) for _, _, f in kernels_in(twins)}
        found += [
            f"{name} in {ptx}: {registers} registers, {shared} bytes of shared memory"
            for name, registers, shared, _ in assembled(ptx, "sm_75")
            if blocks_that_fit("sm_75", threads[name], registers, shared) < LEAST_BLOCKS
        ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(("module", "arch"), [("vif", "sm_75"), ("vif_matrix", "sm_90")])
def test_the_largest_scale_of_vif_does_not_spill_on_nvidia(ptx_files, module, arch):
    [ptx] = [file for file in ptx_files if file.stem == module]
    spills = {name: spilled for name, _, _, spilled in assembled(ptx, arch) if "_0_" in name}
    assert spills == {f"{module}_0_8": 0, f"{module}_0_16": 0}


def test_no_kernel_reads_the_dispatch_packet(images):
    """Both it and the queue lie in host memory. A kernel must ask for their addresses."""
    dispatch_and_queue = 0b110
    found = [where for where, start in descriptors_in(images) if start[56] & dispatch_and_queue]
    assert not found, "\n".join(found)


def test_kernels_round_to_nearest_and_keep_denormals(images):
    for where, start in descriptors_in(images):
        resources = int.from_bytes(start[48:52], "little")
        assert (resources >> 12 & 0xF, resources >> 16 & 0xF) == (0, 0xF), where


def test_shared_code_is_what_the_compiler_makes(repo_root, build_dir, mock_env, tmp_path):
    """For a GPU that runs its donor's code, the runtime gets what a build of its own would be."""
    rows = re.findall(r"TARGET\((\w+),\w+,0x", (build_dir / "gen/target_list.h").read_text())
    if not rows:
        pytest.skip("GPU_ARCH names no GPU that shares its code")
    # It has no map, so its module is the last to be loaded.
    own = [tmp_path / "kernels" / arch / "float_psnr.image" for arch in rows]
    variables = [f"BUILD={tmp_path}", f"GPU_ARCH={','.join(rows)}", "SHARED_CODE="]
    outside_make = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}
    subprocess.run(["make", "-s", *variables, *own], cwd=repo_root, env=outside_make, check=True)

    def contents(image):
        flags = image.read_bytes()[48:52]
        parts = output("llvm-readelf-19", "--notes", "-x", ".text", "-x", ".rodata", image)
        return flags, re.findall(r"amdhsa--\w+", parts), parts

    for image in own:
        loaded = tmp_path / "loaded"
        machine = {"MOCK_ARCH": image.parent.name, "MOCK_KEEP_IN": str(loaded)}
        doctor = [build_dir / "vmaf-hip", "doctor", "--backend=hip", "--small"]
        doctor += ["--metric=float_psnr"]
        subprocess.run(doctor, env=mock_env | machine, capture_output=True, check=True)
        # The donor's compiler may not know gfx1153, and another one orders the code differently.
        compared = slice(2 if image.parent.name == "gfx1153" else None)
        assert contents(loaded)[compared] == contents(image)[compared], image.parent.name


def test_products_and_sums_are_not_fused(images):
    """float_motion's filters invite it, and it has no division, whose steps are rightly fused."""
    for image, code in disassemble(images, "float_motion"):
        assert "mul_f32" in code, image
        assert not re.search(r"\bv_\w*(fma|mad|mac)\w*_f32", code), image


def test_division_and_square_root_are_corrected(images):
    """The hardware only estimates both. Each instruction named here ends a correction."""
    for image, code in disassemble(images, "float_ssim"):
        for kind in ("f32", "f64"):
            estimates = len(re.findall(rf"_rcp_{kind}", code))
            assert 0 < estimates == code.count(f"v_div_fixup_{kind}"), image
        assert 0 < code.count("_sqrt_f32") <= code.count("v_cmp_class_f32"), image


def test_rdna4_waits_for_its_scalar_registers(images):
    rdna4 = [image for image in images if image.parent.name.startswith("gfx120")]
    if not rdna4:
        pytest.skip("GPU_ARCH names no RDNA 4 GPU")
    for image, code in disassemble(rdna4, "float_ssim"):
        assert "s_wait_alu" in code, image
