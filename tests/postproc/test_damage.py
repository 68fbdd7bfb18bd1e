"""Results files with a flipped bit, with a checksum and from before there was one."""

import random

import h5py
import numpy as np
import pytest
from made_up import sealed

from octopir import ResultsError, load
from octopir._report import main


@pytest.fixture
def released(root):
    return (root / "tests/golden/results-v1.h5").read_bytes()


def written(path, image, flipped_bit=None):
    image = bytearray(image)
    if flipped_bit is not None:
        image[flipped_bit // 8] ^= 1 << flipped_bit % 8
    path.write_bytes(image)
    return path


def everything_in(path):
    results = load(path)
    return results.attributes, [
        (case.attributes, {name: [v.tolist() for v in data] for name, data in case.data.items()})
        for case in results.cases
    ]


@pytest.mark.parametrize("seal", [bytes, sealed])
def test_a_whole_file_is_read_as_plain_h5py_reads_it(released, tmp_path, seal):
    path = written(tmp_path / "whole.h5", seal(released))
    (case, *_) = load(path).cases
    with h5py.File(path) as file:
        group = file["cases/0"]
        assert case.attributes.keys() == group.attrs.keys()
        for name in case.attributes.keys() - {"parameters", "settings"}:
            assert case.attributes[name] == group.attrs[name]
        assert case.data.keys() == {*group, *(f"seconds/{n}" for n in group["seconds"])} - {
            "seconds"
        }
        for name, values in case.data.items():
            assert (values.dtype, values.shape) == (group[name].dtype, group[name].shape)
            assert all(map(np.array_equal, values, group[name]))


def test_what_a_user_has_added_is_read(released, tmp_path):
    with h5py.File(path := written(tmp_path / "noted.h5", released), "r+") as file:
        file["cases/0"].create_dataset("corner", (1,), "2f8")[0] = np.array([1.5, 2.5])
        file["cases/0/notes"] = ["one", "two"]
    case = load(path).cases[0]
    assert case.data["corner"].tolist() == [[1.5, 2.5]]
    assert case.data["notes"].tolist() == [b"one", b"two"]


def test_a_flip_under_the_checksum_is_refused(root, tmp_path):
    image = (root / "tests/golden/results-v1-checksum.h5").read_bytes()
    assert load(written(tmp_path / "whole.h5", image)).cases[0].measured
    checked = 8 * (len(image) - 8)
    for bit in [*random.Random(1).sample(range(checked), 400), *range(checked - 320, checked)]:
        with pytest.raises(ResultsError, match="checksum does not match|not a results file"):
            load(written(tmp_path / "flipped.h5", image, bit))


def test_a_flip_that_hides_the_checksum_loses_nothing(released, tmp_path):
    image = sealed(released)
    flipped = written(tmp_path / "flipped.h5", image, 8 * len(image) - 1)
    assert everything_in(flipped) == everything_in(written(tmp_path / "whole.h5", image))


@pytest.mark.parametrize(("byte", "bit"), [(2073, 5), (3961, 2)], ids=["crash", "loop"])
def test_a_file_without_one_cannot_take_the_reader_down(released, tmp_path, capfd, byte, bit):
    """The names say what these do to HDF5 1.10. Later versions notice some such flips."""
    path = written(tmp_path / "flipped.h5", released, 8 * byte + bit)
    assert main([str(path)]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith(f"octopir-report: error: {path}: damaged")


def test_a_dataset_larger_than_its_file_is_not_allocated(released, tmp_path):
    path = written(tmp_path / "vast.h5", released)
    with h5py.File(path, "r+") as file:
        file["cases/0"].create_dataset("vast", (2**31,), "f8")
    with pytest.raises(ResultsError, match="vast is larger than the file"):
        load(path)


@pytest.mark.parametrize(
    ("name", "value"), [("seconds/answer", 1e300), ("seconds/bound", 1e-200), ("batch", -(2**62))]
)
def test_an_impossible_value_is_damage(released, tmp_path, name, value):
    path = written(tmp_path / "odd.h5", released)
    with h5py.File(path, "r+") as file:
        if name in (case := file["cases/0"]).attrs:
            case.attrs[name] = value
        else:
            case.pop(name, None)
            case[name] = [value]
    with pytest.raises(ResultsError, match=f"damaged .case 0 has an impossible {name}"):
        load(written(path, sealed(path.read_bytes())))


@pytest.mark.full
def test_no_flip_in_a_file_without_one_ends_the_report_badly(released, tmp_path):
    outputs = ["--csv", str(tmp_path / "cases.csv"), "-o", str(tmp_path / "report.html")]
    for bit in random.Random(2).sample(range(8 * len(released)), 100):
        assert main([str(written(tmp_path / "flipped.h5", released, bit)), *outputs]) in (0, 2)
