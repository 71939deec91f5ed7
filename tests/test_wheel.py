import zipfile

from hatchling.builders.wheel import WheelBuilder

from pages.shell.navigation import PAGES
from vcca_core.paths import app_folder


def test_the_wheel_holds_the_whole_app_in_one_package_and_is_small(tmp_path):
    next(WheelBuilder(str(app_folder())).build(directory=str(tmp_path), versions=["standard"]))
    (wheel,) = tmp_path.iterdir()
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"vcca_core"}
    needed = [
        *PAGES.values(),
        ".streamlit/config.toml",
        "checkpoints/vcca-cross/weights.safetensors",
    ]
    assert {f"vcca_core/app/{name}" for name in needed} <= set(names)
    assert not any(name.endswith(".pyc") for name in names)
    assert wheel.stat().st_size < 60 << 20
