"""Saving and loading: formats, extras, damaged files and failed writes."""

import os
import stat
import struct
import sys

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import (
    CLASSES,
    each_kind,
    each_map,
    fitted,
    make,
    manifest_of,
    output,
    rewritten,
    run_python,
    table,
)

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis.errors import ValidationError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX files")


@each_kind
@each_map
def test_round_trip(kind, map_name, tmp_path):
    model, X, _ = fitted(kind, map_name)
    path = tmp_path / "model.wlrn"
    data = model.save(path)
    assert path.read_bytes() == data
    wlearn.validate_bundle(data, allow_legacy_manifest=False)
    sources = [data, bytearray(data), memoryview(data), path, str(path)]
    for loaded in [wlearn.load(path), *map(CLASSES[kind].load, sources)]:
        assert type(loaded) is CLASSES[kind]
        assert loaded.get_params() == model.get_params()
        assert loaded.save() == data
        assert np.array_equal(output(loaded, X), output(model, X))


@pytest.mark.parametrize(
    ("kind", "map_name", "version", "magic"),
    [
        ("regressor", "nystrom", 1, b"BAS1"),
        ("classifier", "rvfl-relu", 1, b"BAS1"),
        ("regressor", "elm-swim", 2, b"BAS2"),
        ("classifier", "elm-swim", 2, b"BAS2"),
        ("regressor", "nystrom-laplace", 4, b"BAS4"),
        ("classifier", "elm-sigmoid", 4, b"BAS4"),
        ("transformer", "elm-swim", 1, b"BAM1"),
        ("transformer", "elm-sigmoid", 3, b"BAS4"),
    ],
)
def test_the_oldest_format_is_written(kind, map_name, version, magic):
    model, _, _ = fitted(kind, map_name)
    manifest, _, payload = wlearn.decode_bundle(model.save())
    assert (manifest["typeId"], payload[:4]) == (f"wlearn.basis.{kind}@{version}", magic)
    assert model.type_id == f"wlearn.basis.{kind}@1"


def test_extras_sit_under_one_key():
    X, y = table("classifier")
    changes = {"n_components": "auto", "kernel": "auto", "precision": "float32", "n_jobs": 1}
    model = make("classifier", class_weight={"b": 2}, **changes)
    model.fit(pd.DataFrame(X, columns=["u", "v", "w"]), np.array(["a", "b", "c"])[y])
    manifest = manifest_of(model)
    assert manifest["basis"].pop("fills")
    assert manifest["basis"] == {
        "auto": ["kernel", "nComponents"],
        "classWeight": [["b", 2]],
        "featureNames": ["u", "v", "w"],
        "labels": ["a", "b", "c"],
        "precision": "float32",
    }
    assert manifest["typeId"] == "wlearn.basis.classifier@1"
    loaded = wlearn.load(model.save())
    assert loaded.get_params() == model.get_params() | {"n_jobs": None}
    assert loaded.resolved_params_ == model.resolved_params_
    assert loaded.save() == model.save()


@each_kind
def test_defaults_survive_a_file(kind):
    model = CLASSES[kind]().fit(*table(kind))
    loaded = wlearn.load(model.save())
    assert loaded.get_params() == CLASSES[kind]().get_params()
    assert loaded.save() == model.save()


@pytest.fixture(scope="module")
def data():
    X, y = table("classifier", columns=1)
    return make("classifier").fit(X, y % 2).save()


def test_other_spellings_and_unknown_keys_load(data):
    def edit(manifest):
        manifest["params"]["scale"] = 1
        manifest.update(comment="dropped", basis={"fromALaterVersion": 1})

    assert wlearn.load(rewritten(data, edit)).save() == data


ABSENT = object()


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("typeId", "wlearn.basis.classifier@2"),
        ("typeId", "wlearn.basis.classifier@3"),
        ("typeId", "wlearn.basis.regressor@1"),
        ("seed", 43),
        ("seed", ABSENT),
        ("metadata", ABSENT),
        ("params.alpha", 0.010000000000000002),
        ("params.alpha", "0.01"),
        ("params.alpha", ABSENT),
        ("params.scale", True),
        ("params.nComponents", 24.0),
        ("params.method", "elm"),
        ("params.sampling", "gaussian"),
        ("params.task", "classification"),
        ("metadata.nFeatures", True),
        ("metadata.classes", [False, True]),
        ("metadata.classes", [0, 1, 2]),
        ("metadata.note", "extra"),
        ("basis", []),
        ("basis", None),
        ("basis.featureNames", ["u", "v"]),
        ("basis.featureNames", [0]),
        ("basis.featureNames", "u"),
        ("basis.labels", ["a"]),
        ("basis.labels", ["a", "a"]),
        ("basis.labels", ["a", 1]),
        ("basis.labels", [None, None]),
        ("basis.labels", [1, {"integer": "1e3"}]),
        ("basis.labels", "ab"),
        ("basis.auto", ["seed"]),
        ("basis.auto", ["n_components"]),
        ("basis.auto", ["gamma", "alpha"]),
        ("basis.auto", ["alpha", "alpha"]),
        ("basis.auto", [["alpha"]]),
        ("basis.precision", "float16"),
        ("basis.classWeight", "even"),
        ("basis.classWeight", {"0": 1}),
        ("basis.classWeight", [[0]]),
        ("basis.classWeight", [[0, True]]),
        ("basis.classWeight", [[0, -1]]),
        ("basis.classWeight", [[0, 1], [0, 2]]),
        ("basis.intervals", 1),
        ("basis.intervals", "\0"),
        ("basis.intervals", "not the engine's"),
    ],
)
def test_a_manifest_that_disagrees_is_refused(data, path, value):
    *parents, key = path.split(".")

    def edit(manifest):
        owner = manifest.setdefault(parents[0], {}) if parents else manifest
        if value is ABSENT:
            del owner[key]
        else:
            owner[key] = value

    with pytest.raises(ValidationError, match=f"{key}|class_weight"):
        wlearn.load(rewritten(data, edit))


@pytest.mark.parametrize(
    ("kind", "extras"),
    [
        ("regressor", {"labels": ["a", "b"]}),
        ("regressor", {"classWeight": "balanced"}),
        ("transformer", {"auto": ["readout"]}),
        ("transformer", {"precision": "float32"}),
    ],
)
def test_extras_of_another_kind_are_refused(kind, extras):
    data = rewritten(fitted(kind)[0].save(), lambda manifest: manifest.update(basis=extras))
    with pytest.raises(ValidationError, match=f"{next(iter(extras))}|class_weight"):
        wlearn.load(data)


@pytest.mark.parametrize(
    "edit",
    [
        lambda artifacts: artifacts.clear(),
        lambda artifacts: artifacts.append({"id": "other", "data": b""}),
        lambda artifacts: artifacts[0].update(id="map"),
        lambda artifacts: artifacts[0].update(mediaType="text/plain"),
    ],
)
def test_wrong_artifacts_are_refused(data, edit):
    with pytest.raises(ValidationError, match="artifact"):
        wlearn.load(rewritten(data, edit_artifacts=edit))


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda payload: payload.clear(), id="empty"),
        pytest.param(lambda payload: payload.pop(), id="short"),
        pytest.param(lambda payload: payload.extend(bytes(8)), id="long"),
        pytest.param(lambda payload: struct.pack_into("4s", payload, 0, b"BAS2"), id="magic"),
        pytest.param(lambda payload: struct.pack_into("<I", payload, 4, 2**32 - 1), id="columns"),
        pytest.param(lambda payload: struct.pack_into("<I", payload, 44, 2), id="iterations"),
        pytest.param(lambda payload: struct.pack_into("<I", payload, 88, 1), id="reserved"),
        pytest.param(lambda payload: struct.pack_into("<d", payload, 96, np.nan), id="weight"),
        pytest.param(lambda payload: struct.pack_into("<d", payload, -8, 0), id="label order"),
    ],
)
def test_a_damaged_payload_is_refused(data, damage):
    with pytest.raises(ValidationError):
        wlearn.load(rewritten(data, edit_artifacts=lambda artifacts: damage(artifacts[0]["data"])))


def test_a_damaged_container_is_wlearns_error(data):
    for damaged in (data[:-1], data[:-1] + b"\1", b"", 7):
        with pytest.raises(wlearn.BundleError):
            BasisClassifier.load(damaged)


def test_a_class_loads_only_its_own_files(data):
    with pytest.raises(ValidationError, match="BasisRegressor cannot load.*classifier@1"):
        BasisRegressor.load(data)


@posix_only
def test_a_full_disk_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.wlrn"
    old = fitted("regressor")[0].save(path)
    program = f"""
        import resource
        from samples import fitted

        model, _, _ = fitted("regressor", n_components=500)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        try:
            model.save({str(path)!r})
        except OSError as error:
            print(error.filename)
    """
    assert run_python(program) == str(path)
    assert path.read_bytes() == old
    assert list(tmp_path.iterdir()) == [path]


def test_a_bad_path_is_named(tmp_path):
    model, _, _ = fitted("regressor")
    with pytest.raises(FileNotFoundError, match=r"absent.model\.wlrn"):
        model.save(tmp_path / "absent" / "model.wlrn")
    with pytest.raises(OSError, match=tmp_path.name):
        model.save(tmp_path)
    assert not any(tmp_path.iterdir())


@posix_only
def test_saving_keeps_links_and_permissions(tmp_path):
    model, _, _ = fitted("regressor")
    plain, target, link = tmp_path / "plain", tmp_path / ("m" * 250), tmp_path / "latest"
    plain.touch()
    model.save(target)
    assert target.stat().st_mode == plain.stat().st_mode
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    assert model.save(link) == target.read_bytes()
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


@posix_only
def test_saving_into_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert fitted("regressor")[0].save(pipe) == reader.read()
    assert pipe.is_fifo()
