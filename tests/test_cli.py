import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from hrlcore.cli import init, main

ROOT = Path(__file__).parents[1]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_init_copies_the_book_beside_what_is_there(tmp_path, capsys):
    folder = tmp_path / "my book"
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    main(["init", str(folder)])
    written = contents(folder)
    assert written.pop(Path("notes.txt")) == b"mine"
    assert {Path("_toc.yml"), Path("book/_ext/companion.py")} <= set(written)
    assert all((ROOT / name).read_bytes() == data for name, data in written.items())
    assert not any("__pycache__" in name.parts for name in written)
    assert f"jupyter-book build '{folder}'" in capsys.readouterr().out


@pytest.mark.parametrize("clash", ["_toc.yml", "book/reference/api.md", "book/reference"])
def test_one_clash_and_nothing_is_written(tmp_path, clash):
    (tmp_path / clash).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / clash).write_text("mine")
    with pytest.raises(SystemExit, match=f"nothing was written.*{clash}"):
        main(["init", str(tmp_path)])
    assert contents(tmp_path) == {Path(clash): b"mine"}


def test_a_dangling_link_is_a_clash(tmp_path):
    (tmp_path / "_toc.yml").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(ValueError, match="_toc.yml"):
        init(tmp_path)
    assert not (tmp_path / "elsewhere").exists()


def test_the_wheel_writes_the_same_book_as_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    script = "from hrlcore import cli; cli.main(['init', 'wheel']); print(cli.__file__)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert str(tmp_path / "installed") in said.decode()
    init(tmp_path / "checkout")
    assert contents(tmp_path / "wheel") == contents(tmp_path / "checkout")
