# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the stand-in runtime cannot show: that the embedded AMD code loads and rounds as C does."""

import re
import subprocess

import pytest

LDS_LIMIT = 64 << 10
KERNARG_LIMIT = 4 << 10
# Bytes a thread. Much more means that a tile has left the registers.
SCRATCH_LIMIT = 512


@pytest.fixture(scope="module")
def images(build_dir):
    names = re.findall(r"gfx\w+/\w+\.image", (build_dir / "gen/image_list.h").read_text())
    if not names:
        pytest.skip("GPU_ARCH names no AMD GPU")
    return [build_dir / "kernels" / name for name in names]


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_elf(images, *options):
    """Pairs of an image and what readelf says of it."""
    texts = re.split(r"^File: .*", output("llvm-readelf-19", *options, *images), flags=re.MULTILINE)
    return zip(images, texts[1:], strict=True)


def disassemble(images, module):
    chosen = [image for image in images if image.stem == module]
    assert chosen
    return [(image, output("llvm-objdump-19", "-d", image)) for image in chosen]


def test_nothing_is_left_for_the_loader_to_find(images):
    for image, text in read_elf(images, "--dyn-syms"):
        assert ".kd" in text, image
        assert re.findall(r" UND +(\S+)", text) == [], image


def test_kernels_take_one_argument_and_fit_the_gpu(images):
    for image, text in read_elf(images, "--notes"):
        kernels = re.split(r"^  - (?=\.)", text, flags=re.MULTILINE)[1:]
        assert kernels, image
        for kernel in kernels:
            fields = dict(re.findall(r"\.(\w+): +(\S+)", kernel))
            where = f"{fields['name']} in {image}"
            # Hidden arguments are for AMD's device library, and differ between runtimes.
            assert re.findall(r"value_kind: +(\w+)", kernel) == ["by_value"], where
            assert int(fields["kernarg_segment_size"]) <= KERNARG_LIMIT, where
            assert int(fields["group_segment_fixed_size"]) <= LDS_LIMIT, where
            assert int(fields["private_segment_fixed_size"]) <= SCRATCH_LIMIT, where


def test_kernels_round_to_nearest_and_keep_denormals(images):
    for image, text in read_elf(images, "--dyn-syms"):
        data = image.read_bytes()
        # A descriptor is in the first segment, where addresses are offsets into the file.
        for address, name in re.findall(r": (\w+) +64 OBJECT .* (\w+)\.kd", text):
            resources = int.from_bytes(data[int(address, 16) + 48 :][:4], "little")
            rounding, denormals = resources >> 12 & 0xF, resources >> 16 & 0xF
            assert (rounding, denormals) == (0, 0xF), f"{name} in {image}"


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
    rdna4 = [image for image in images if image.parent.name.startswith("gfx12")]
    if not rdna4:
        pytest.skip("GPU_ARCH names no RDNA 4 GPU")
    for image, code in disassemble(rdna4, "float_ssim"):
        assert "s_wait_alu" in code, image
