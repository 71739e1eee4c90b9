import pytest
from install_support import output_of, private_system

from bench.paths import BUILD


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The files, by their packages' names."""
    folder = tmp_path_factory.mktemp("packages")
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, umask=0o077)
    return {file.name.partition("_")[0]: file for file in folder.glob("*.deb")}


@pytest.fixture
def system(tmp_path_factory):
    with private_system(tmp_path_factory.mktemp("overlay")) as private:
        yield private
