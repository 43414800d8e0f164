import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_package(pytestconfig, tmp_path):
    root = pytestconfig.rootpath
    # A copy, since the list of files that an earlier build leaves behind would hide a gap.
    shutil.copytree(root / "gdviz", tmp_path / "gdviz", ignore=shutil.ignore_patterns("__pycache__"))
    for file in filter(lambda path: path.is_file(), root.iterdir()):
        shutil.copy(file, tmp_path)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)

    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("gdviz/**/*") if path.is_file()}
    with ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("gdviz/")} == files
    assert "gdviz/ui/launch/.streamlit/config.toml" in files
