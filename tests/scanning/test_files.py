import sys

import numpy as np
import pytest
from pytest import approx

from connector.files import cloud_formats, clouds
from connector.files.clouds import read_chunks, read_cloud
from connector.files.las import write_las
from models.errors import BadInput, TooLarge
from tests import needs

POINTS = np.random.default_rng(0).random((40, 3)).round(3) * 9 + [512_345, 6_123_456, 40]
POINTS = POINTS.round(3)


def read(path):
    return np.concatenate([np.empty((0, 3)), *(chunk.points for chunk in read_chunks(path))])


def lines(pattern, top="", end="\n", change=str):
    rows = (pattern.format(*(change(f"{v:.3f}") for v in p), n=n) for n, p in enumerate(POINTS, 1))
    return top + end.join(rows) + end


def with_comma(number):
    return number.replace(".", ",")


def ply(encoding, count=40):
    return (
        f"ply\r\nformat {encoding} 1.0\r\ncomment by hand\r\nelement vertex {count}\r\n"
        "property uchar red\r\nproperty double x\r\nproperty double y\r\nproperty double z\r\n"
        "element face 1\r\nproperty list uchar int vertex_indices\r\nend_header\r\n"
    )


@pytest.fixture
def laz(tmp_path):
    sweeps = [(part, np.zeros(20, int)) for part in np.split(POINTS, 2)]
    write_las(tmp_path / "scan.laz", POINTS[[0, -1]], sweeps)
    return tmp_path / "scan.laz"


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("bunnyInt32.e57", 30_571),
        ("ColouredCubeFloat.e57", 7_680),
        ("ColourRepresentation.e57", 153),
        ("ZeroPoints.e57", 0),
        ("translationWithoutRotation.e57", 4),
        ("simple.las", 1_065),
        ("simple.laz", 1_065),
        ("simple.copc.laz", 1_065),
        ("1_4_w_evlr.laz", 1_000),
        ("room_subset_ascii.ply", 2_119),
        ("room_subset_le.ply", 2_119),
        ("room_subset_be.ply", 2_119),
    ],
)
def test_samples_of_each_format(name, count, monkeypatch):
    monkeypatch.setattr(cloud_formats, "CHUNK_POINTS", 1000)
    points = read(needs.shared(f"scans/formats/{name}"))
    assert len(points) == count
    assert np.isfinite(points).all()


def test_a_las_file_states_its_unit():
    assert read_cloud(needs.shared("scans/formats/1_4_w_evlr.laz")).unit == "us-ft"


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {} {}"),
        lines("  {}   {}\t{} 255 0 12", end="\r\n"),
        lines("{}, {}, {}", top="\ufeffX,Y,Z\n"),
        lines("{};{};{};", top="Mühle, Stand 2\n\nx;y;z;\n", change=with_comma),
        lines("{} {} {}", change=with_comma),
        lines('"{}","{}","{}"', change=with_comma),
        lines("{} {} {} -1200", top="40\n", end="\n\n"),
        lines("{n},{},{},{}"),
        lines("P{n}\t{}\t{}\t{}\twall"),
        lines("{n},{1},{0},{2}", top="Point,Northing (m),Easting (m),Elevation (m)\n"),
        lines("{} {} {} 7", top="//X Y Z Intensity\n") + "end of file\n",
        lines("{};{};{}", change=lambda number: f"{float(number):,.3f}"),
    ],
    ids=range(12),
)
def test_xyz_as_people_save_it(tmp_path, text):
    (tmp_path / "scan.XYZ").write_bytes(text.encode())
    assert read(tmp_path / "scan.XYZ") == approx(POINTS, abs=1e-6)


def test_a_wrong_number_is_named_with_its_row(tmp_path):
    (tmp_path / "scan.xyz").write_text(lines("{} {} {}", "x y z\n") + "1.5 2.O 3.5\n", "utf-8")
    with pytest.raises(BadInput, match=r'row 42, column "y": "2\.O"'):
        read(tmp_path / "scan.xyz")


def test_commas_for_both_columns_and_decimals_are_refused(tmp_path):
    (tmp_path / "scan.csv").write_text(lines("{},{},{}", "x,y,z\n", change=with_comma), "utf-8")
    with pytest.raises(BadInput, match="more cells"):
        read(tmp_path / "scan.csv")


def test_ply_with_other_properties_and_faces(tmp_path):
    records = np.zeros(40, [("red", "u1"), ("xyz", ">f8", 3)])
    records["xyz"] = POINTS
    (tmp_path / "a.ply").write_bytes(ply("binary_big_endian").encode() + records.tobytes() + b"\3")
    (tmp_path / "b.ply").write_bytes(lines("9 {} {} {}", ply("ascii")).encode() + b"3 0 1 2\n")
    assert read(tmp_path / "a.ply") == approx(POINTS, abs=1e-6)
    assert read(tmp_path / "b.ply") == approx(POINTS, abs=1e-6)


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
def test_pcd(tmp_path, encoding):
    import pypcd4

    written = pypcd4.PointCloud.from_points(POINTS, ("x", "y", "z"), [np.float64] * 3)
    written.save(tmp_path / "scan.pcd", pypcd4.Encoding(encoding))
    assert read(tmp_path / "scan.pcd") == approx(POINTS, abs=1e-6)


def test_e57_poses_place_the_points_and_the_scanner(tmp_path):
    import pye57

    local = dict(zip(["cartesianX", "cartesianY", "cartesianZ"], np.eye(3), strict=True))
    local["cartesianInvalidState"] = np.array([0, 2, 2], np.int8)
    with pye57.E57(str(tmp_path / "scan.e57"), "w") as file:
        file.write_scan_raw(local, translation=POINTS[0])
        file.write_scan_raw(local, translation=POINTS[1], rotation=np.array([0.0, 0, 0, 1]))
    cloud = read_cloud(tmp_path / "scan.e57")
    assert cloud.stations + cloud.origin == approx(POINTS[:2], abs=1e-6)
    rays = (cloud.points - cloud.stations[cloud.station])[np.argsort(cloud.station)]
    assert rays == approx(np.array([[1, 0, 0], [-1, 0, 0]]), abs=1e-5)


def test_laz_carries_the_scanner_positions(laz):
    cloud = read_cloud(laz)
    assert read(laz) == approx(POINTS, abs=1e-6)
    assert cloud.stations + cloud.origin == approx(POINTS[[0, -1]], abs=1e-6)
    assert np.bincount(cloud.station).tolist() == [20, 20]


def test_too_few_positions_are_refused(laz, tmp_path):
    (tmp_path / "stations.txt").write_text("1.5 2.5 3.5\n", "utf-8")
    with pytest.raises(BadInput, match="only 1 scanner positions"):
        read_cloud(laz, stations=tmp_path / "stations.txt")


@pytest.mark.parametrize("suffix", [".laz", ".e57", ".ply", ".pcd", ".xyz", ".rcp"])
@pytest.mark.parametrize("content", [None, b"", bytes(range(256)) * 9], ids=["absent", "0", "junk"])
def test_unreadable_files_are_named(tmp_path, suffix, content):
    path = tmp_path / f"scan{suffix}"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(BadInput, match=path.name):
        read_cloud(path)


def test_files_that_are_cut_short(laz, tmp_path):
    laz.write_bytes(laz.read_bytes()[:-400])
    (tmp_path / "a.ply").write_bytes(lines("9 {} {} {}", ply("ascii", 41)).encode())
    (tmp_path / "b.ply").write_bytes(ply("binary_little_endian").encode() + bytes(500))
    for path in (laz, tmp_path / "a.ply", tmp_path / "b.ply"):
        with pytest.raises(BadInput, match="cut short"):
            read_cloud(path)


def test_too_many_points(laz, monkeypatch):
    monkeypatch.setattr(clouds, "MAX_POINTS", 39)
    with pytest.raises(TooLarge, match="more than 39 points"):
        read_cloud(laz)


def test_without_the_extra_the_message_says_how_to_add_it(laz, monkeypatch):
    monkeypatch.setitem(sys.modules, "laspy", None)
    with pytest.raises(BadInput, match=r"-m pip install .*laspy\[lazrs\]"):
        read_cloud(laz)


def test_a_faulty_first_point_is_not_taken_for_a_heading(tmp_path):
    path = tmp_path / "scan.xyz"
    path.write_text("1.0 abc 3.0\n" + "".join(f"{x}.5 2.0 3.0\n" for x in range(9)), "utf-8")
    with pytest.raises(BadInput, match="row 1"):
        list(read_chunks(path))
